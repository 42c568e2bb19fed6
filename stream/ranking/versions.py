"""Decides which version of a post is stored: the latest edit, unless the post was deleted."""

from math import inf

from stream.records.inputs import Author
from stream.records.internal import Scored
from stream.store.ledger import Ledger
from stream.store.schema import PostRow

ID_TAKEN = "id: another post has this id and a different text; an edit needs edited_at"


def id_is_taken(post: PostRow, scored: Scored) -> bool:
    unedited = post.edited_at is None and scored.post.edited_at is None
    return unedited and post.text is not None and post.text != scored.post.full_text


def store_version(post: PostRow, scored: Scored) -> bool:
    """False if a later version is stored. Even then this one may know the time and the author."""
    event, score, signature, time = scored.post, scored.score, scored.signature, scored.received.time
    edited_at = event.edited_at.timestamp() if event.edited_at else None
    author_id = event.author.id if event.author else None
    post.created_at = time if post.created_at is None else min(post.created_at, time)
    if post.text is not None and _recency(edited_at, event.full_text) < _recency(post.edited_at, post.text):
        post.author_id = post.author_id or author_id
        return False
    # If replies or a reviewer have put it in a narrative, it has a signature though it is not flagged.
    still_passed = (post.reviewed or post.text == event.full_text) and not post.flagged
    # A post that is scored again comes without its images, and a host may fail the second time.
    earlier_images = post.images if post.edited_at == edited_at else None
    post.images = sorted({*(earlier_images or ()), *(scored.image_keys or ())}) or None
    post.suspect_image = score.image.suspect if score.image else post.suspect_image and bool(earlier_images)
    post.text, post.edited_at, post.author_id = event.full_text, edited_at, author_id or post.author_id
    post.cps, post.probability, post.propagation = score.cps, score.probability, score.propagation
    post.cps_complexity, post.cps_emotion, post.cps_virality = vars(score.cps_components).values()
    post.flagged, post.reasons = score.flagged, score.reasons if score.flagged else None
    post.words, post.url = score.suspicious_words or None, event.url
    post.fact_checked = bool(signature and (signature.check or signature.confirmed_in))
    if signature or not still_passed:
        post.signature = vars(signature) if signature else None
    post.matches = [match.model_dump() for match in score.matches] or None
    # Kept so that the post can be scored again.
    post.lang, author = event.lang, event.author or Author()
    post.followers, post.verified = author.followers, author.verified
    return True


def erase(ledger: Ledger, post: PostRow, *, leave_marker: bool) -> None:
    """A marker keeps a redelivered post deleted."""
    vars(post).update(vars(PostRow(post.id, deleted=leave_marker)))
    ledger.erased_threads.append(post.id)
    if leave_marker:
        ledger.deleted_posts.append(post.id)


def _recency(edited_at: float | None, text: str) -> tuple[float, str]:
    return -inf if edited_at is None else edited_at, text
