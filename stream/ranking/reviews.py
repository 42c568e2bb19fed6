"""Applies reviewers' decisions: to the audit log, the alert, the bank and the training examples."""

from retrieval.bank.wording import wording
from retrieval.records import FactCheck
from stream.ranking import alerts, clock, narratives
from stream.ranking.bookkeeper import Bookkeeper
from stream.ranking.grouping import signature_of
from stream.records.inputs import Feedback
from stream.records.internal import Received, key_of
from stream.store.bank import revise
from stream.store.history import ExampleRow, examples
from stream.store.ledger import Ledger
from stream.store.schema import NarrativeRow, PostRow, posts

_MOST_EXAMPLES = 20


class RefusedFeedbackError(ValueError):
    """The message is a dead letter's cause."""


class UnknownSubjectError(RefusedFeedbackError):
    pass


def apply_feedback(keeper: Bookkeeper, received: Received, feedback: Feedback, *, latest: bool = False) -> NarrativeRow:
    """The latest decision by its own time stands, in whatever order they arrive. A redelivery does nothing.

    With `latest`, this one is known to be, whatever the clocks say.
    """
    ledger, now = keeper.ledger, clock.now(keeper.ledger.writer)
    # Two decisions that share an id by mistake are still two.
    review = ledger.reviews.get(key_of(repr((received.id, feedback.alert_id, feedback.post_id, feedback.decision))))
    if review.position:
        return narratives.current(ledger, review.narrative_id)
    narrative = _subject(keeper, feedback)
    ledger.writer.last_review += 1
    review.position, review.time, review.narrative_id = ledger.writer.last_review, received.time, narrative.id
    review.post_id, review.decision, review.reviewer = feedback.post_id, feedback.decision, feedback.reviewer
    review.note, review.claim = feedback.note, (feedback.claim or "").strip() or None
    changed, earlier = False, received.time if narrative.decided_at is None else narrative.decided_at
    if latest or received.time >= earlier:
        decision = None if feedback.decision == "undo" else feedback.decision
        changed = decision != narrative.decision
        narrative.decision, narrative.decided_at = decision, max(received.time, earlier)
        kept = None if changed else narrative.decided_claim
        narrative.decided_claim = (review.claim or kept) if decision == "confirm" else None
        if changed:
            _keep_examples(ledger, narrative, feedback.post_id)
        _bank(ledger, narrative)
    if narrative.decision is None:
        for post in ledger.posts.where(posts.c.narrative_id == narrative.id, posts.c.reviewed):
            keeper.set_reviewed(post, False)
    keeper.reconsider(narrative, now, pressing=changed)
    return narrative


def forget_example(ledger: Ledger, post_id: str) -> None:
    """After a delete. If the post's words were banked, the next example's take their place."""
    for example in ledger.examples.where(examples.c.post_id == post_id) if ledger.writer.last_review else []:
        _remove(example)
        narrative = ledger.narratives.get(example.narrative_id)
        if not ledger.examples.where(examples.c.narrative_id == narrative.id, limit=1):
            _keep_examples(ledger, narrative, None)
        _bank(ledger, narrative)


def _subject(keeper: Bookkeeper, feedback: Feedback) -> NarrativeRow:
    if feedback.alert_id:
        named = alerts.narrative_id_of(feedback.alert_id)
        narrative = narratives.current(keeper.ledger, named)
        if not (narrative.post_count or narrative.decision):
            raise UnknownSubjectError("alert_id: there is no such alert, or its posts are deleted or have expired")
        if narrative.id != named and narrative.decision not in (None, feedback.decision):
            # The reviewer has not seen what they would overrule.
            raise RefusedFeedbackError(
                f"alert_id: it was merged into {alerts.alert_id(narrative)}, which has another decision"
            )
        return narrative
    post = keeper.ledger.posts.get(feedback.post_id or "")
    if post.text is None:
        raise UnknownSubjectError("post_id: there is no such post, or it is deleted or has expired")
    if post.narrative_id is None:
        if feedback.decision == "undo":
            raise UnknownSubjectError("post_id: there is no decision on this post to undo")
        keeper.set_reviewed(post, True)
    return keeper.ledger.narratives.get(post.narrative_id or "")


def _keep_examples(ledger: Ledger, narrative: NarrativeRow, named: str | None) -> None:
    """The post that the reviewer named, then the earliest, each wording once."""
    for example in ledger.examples.where(examples.c.narrative_id == narrative.id):
        _remove(example)
    names = [(name,) for name in (named, *narrative.post_ids) if name and narrative.decision]
    ledger.posts.preload(names)
    worded: dict[str, PostRow] = {}
    for post in (ledger.posts.get(*name) for name in names):
        # One that only has a confirmed image says nothing of what its words should be labelled.
        if post.narrative_id == narrative.id and (post.flagged or not signature_of(post).confirmed_in):
            worded.setdefault(signature_of(post).wording, post)
    for place, post in enumerate(list(worded.values())[:_MOST_EXAMPLES]):
        example = ledger.examples.get(narrative.id, post.id)
        example.place, example.text, example.images = place, post.text, post.images


def _remove(example: ExampleRow) -> None:
    """The ledger deletes a row that is blank again."""
    example.place, example.text, example.images = 0, None, None


def _bank(ledger: Ledger, narrative: NarrativeRow) -> None:
    """A confirmed narrative's first example, and its claim in the reviewer's words if there is one."""
    alert_id, wanted = alerts.alert_id(narrative), dict[str, tuple[str, str | None]]()
    if narrative.decision == "confirm":
        first = ledger.examples.where(examples.c.narrative_id == narrative.id, order=[examples.c.place], limit=1)
        for example in first:
            wanted["post"] = (wording((example.text or "")[: narratives.MAX_CLAIM_CHARACTERS]), example.post_id)
        wanted["claim"] = (narrative.decided_claim or "", None)
    for source in ("post", "claim"):
        claim_id, (claim, post_id) = f"{alert_id}/{source}", wanted.get(source, ("", None))
        check = FactCheck(
            claim_id=claim_id, claim=claim, rating="false", publisher="a reviewer", alert_id=alert_id, post_id=post_id
        )
        stored = check.model_dump_json() if claim else None
        if ledger.claims.get(claim_id).fact_check != stored:
            revise(ledger, [claim_id])[0].fact_check = stored
