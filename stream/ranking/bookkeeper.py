"""Carries one change to a post through its narrative, its alert and the lists."""

from copy import copy

from detectors.text.cleaning import clean
from stream.ranking import alerts, narratives, versions
from stream.ranking.grouping import Grouping, keys_of
from stream.ranking.likeness import Likeness
from stream.ranking.lists import RankingLists
from stream.ranking.looks import Looks
from stream.ranking.policy import Policy
from stream.ranking.priority import signals, standing
from stream.records.internal import Signature, key_of, wording_key
from stream.store.ledger import Ledger
from stream.store.schema import NarrativeRow, PostRow, posts

# A merge moves its posts in one transaction, which must stay short.
_MOST_POSTS_MOVED = 20_000
_SECONDS_BETWEEN_RESTATEMENTS = 60


class Bookkeeper:
    """It lasts for one transaction."""

    def __init__(self, ledger: Ledger, policy: Policy, lists: RankingLists, likeness: Likeness, looks: Looks) -> None:
        self.ledger, self._policy, self._lists, self._looks = ledger, policy, lists, looks
        self._grouping = Grouping(ledger, likeness, looks, policy.settings)

    def settle(self, before: PostRow, post: PostRow, time: float, model: str | None = None) -> None:
        """`model` is the one that has just scored it."""
        if model and post.images and post.images != before.images:
            self._tie_by_image(post)
        kindred = self._place(before, post)
        touched = self._narratives_of(before, post)
        shown = [(set(signals(narrative)), narrative.earliest[:1]) for narrative in touched]
        self._account(before, post)
        for narrative, (signalled, lead) in zip(touched, shown, strict=True):
            is_home = narrative.id == post.narrative_id
            if is_home:
                narrative.model = model or narrative.model
            claim_withdrawn = bool(lead) and lead[0][1] == post.id and (before.text != post.text or not is_home)
            pressing = (claim_withdrawn and _may_restate(narrative, time)) or not signalled.issuperset(
                signals(narrative)
            )
            if is_home and kindred:
                self._unite([narrative, *kindred], time, pressing=pressing)
            elif not narrative.merged_into:
                self.reconsider(narrative, time, pressing=pressing)

    def set_reviewed(self, post: PostRow, reviewed: bool) -> None:
        """Puts a post in a narrative for a decision, or takes it out again. The caller reconsiders that narrative."""
        before, post.reviewed = copy(post), reviewed
        self._place(before, post)
        self._account(before, post)

    def adopt_review(self, narrative: NarrativeRow, time: float) -> None:
        """Catches up with a review by another process, whose policy may not be this one."""
        self._grouping.note_activity(narrative, reread=True)
        if narrative.alert_open != bool(self._policy.cause(narrative)):
            alerts.reconsider(self.ledger, narrative, self._policy, time, pressing=False)
        self.refresh(narrative)

    def reconsider(self, narrative: NarrativeRow, time: float, *, pressing: bool) -> None:
        alerts.reconsider(self.ledger, narrative, self._policy, time, pressing=pressing)
        self.refresh(narrative)

    def refresh(self, narrative: NarrativeRow) -> None:
        narrative.standing = standing(narrative)
        noticed = narrative.alert_open or narrative.decision is not None
        narrative.established = narrative.post_count > (0 if noticed else 1)
        self._lists.note_narrative(narrative)
        self._grouping.note_activity(narrative)

    def release_deferred(self, time: float, *, regardless: bool = False) -> None:
        for narrative in alerts.release_deferred(self.ledger, self._policy, time, regardless=regardless):
            self.refresh(narrative)

    def expire(self, post: PostRow, time: float) -> None:
        before = copy(post)
        touched = self._narratives_of(before, post)
        for narrative in touched:
            if narrative.alert_deferred:
                alerts.open_alert(self.ledger, narrative, self._policy, time)
        versions.erase(self.ledger, post, leave_marker=False)
        self._account(before, post)
        for narrative in touched:
            alerts.lapse(narrative, self._policy)
            self.refresh(narrative)

    def _tie_by_image(self, post: PostRow) -> None:
        """A passed post with a confirmed image joins that narrative, unflagged: its words may be a debunk."""
        if post.flagged or post.signature or post.author_id in self._policy.settings.trusted_authors:
            return
        if narrative_id := self._looks.confirmed_in(self.ledger, post.images or ()):
            # Its words, which may be few or none, must not lead other posts there.
            post.reviewed, post.signature = True, vars(Signature(key_of(post.id), confirmed_in=narrative_id))

    def _place(self, before: PostRow, post: PostRow) -> list[NarrativeRow]:
        """Sets its narrative. Returns others that it shows to make the same claim."""
        if not self._policy.admits(post):
            post.narrative_id, post.watched, post.signature = None, False, post.signature if post.flagged else None
            return []
        assert post.text is not None
        post.signature = post.signature or vars(Signature(wording_key(clean(post.text), post.text or post.id)))
        if before.narrative_id and (before.signature, before.text) == (post.signature, post.text):
            return []
        home, *kindred = self._grouping.homes(post)
        post.narrative_id, post.watched = home.id, self._policy.watches(post.text)
        return kindred

    def _narratives_of(self, before: PostRow, post: PostRow) -> list[NarrativeRow]:
        names = filter(None, dict.fromkeys((before.narrative_id, post.narrative_id)))
        return [self.ledger.narratives.get(name) for name in names]

    def _account(self, before: PostRow, post: PostRow) -> None:
        self._lists.note_post(post)
        for narrative in self._narratives_of(before, post):
            narratives.account(self.ledger, narrative, before, post)
        self._grouping.account(before, post)

    def _unite(self, same: list[NarrativeRow], time: float, *, pressing: bool) -> None:
        """A decision is about the posts that the reviewer saw, so only a confirmed narrative takes in others."""
        same = same[:1] if same[0].decision == "dismiss" else [own for own in same if own.decision != "dismiss"]
        target = max(same, key=lambda own: (own.decision == "confirm", own.alert_open, own.post_count))
        movable = (own for own in same if own.decision is None and 0 < own.post_count <= _MOST_POSTS_MOVED)
        for source in [own for own in movable if own is not target]:
            pressing |= source.alert_open
            self._merge(source, target, time)
        for narrative in same:
            if not narrative.merged_into and (narrative is target or narrative is same[0]):
                self.reconsider(narrative, time, pressing=pressing)

    def _merge(self, source: NarrativeRow, target: NarrativeRow, time: float) -> None:
        members = self.ledger.posts.where(posts.c.narrative_id == source.id, order=[posts.c.created_at, posts.c.id])
        self.ledger.links.preload((key,) for post in members for key in keys_of(post))
        authors = [post.author_id for post in members if post.author_id is not None]
        self.ledger.authorships.preload((own.id, author) for own in (source, target) for author in authors)
        alerts.close_merged(self.ledger, source, target, time)
        for author in authors:
            self.ledger.authorships.get(source.id, author).post_count = 0
        for post in members:
            before, post.narrative_id = copy(post), target.id
            narratives.account(self.ledger, target, before, post)
            self._grouping.hand_over(post, source, target)
        target.examination_due |= bool(source.finding) and not target.finding
        target.burst, target.finding = target.burst or source.burst, target.finding or source.finding
        target.model = target.model or source.model
        narratives.empty(source)
        self._grouping.forget(source)
        self.refresh(source)


def _may_restate(narrative: NarrativeRow, time: float) -> bool:
    """When a flood is deleted from its first post on, each delete withdraws the claim. The rest wait their turn."""
    if narrative.restated_at is not None and abs(time - narrative.restated_at) < _SECONDS_BETWEEN_RESTATEMENTS:
        return False
    narrative.restated_at = time if narrative.alert_open and narrative.post_count else None
    return True
