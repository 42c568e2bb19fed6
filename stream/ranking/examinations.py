"""Keeps a narrative's examination true to its thread, and marks when another is due."""

from stream.store.ledger import Ledger
from stream.store.schema import REPLY, NarrativeRow, PostRow


def comment_count(post: PostRow) -> int:
    return post.tallies[REPLY]["seen"] if post.tallies and REPLY in post.tallies else 0


def account(ledger: Ledger, narrative: NarrativeRow, before: PostRow, post: PostRow) -> None:
    was_in, is_in = before.narrative_id == narrative.id, post.narrative_id == narrative.id
    gained = is_in * comment_count(post) - was_in * comment_count(before)
    narrative.examination_due |= gained != 0
    if not narrative.examination or narrative.examination["post_id"] != post.id:
        # It may have become the leading post.
        narrative.examination_due |= is_in and comment_count(post) > 0 and post.reach > before.reach
        return
    if not is_in or before.text != post.text:
        narrative.examination, narrative.examination_due = None, True
    elif gained < 0:
        drop_deleted_comments(ledger, narrative)


def drop_deleted_comments(ledger: Ledger, narrative: NarrativeRow) -> None:
    if examination := narrative.examination:
        viewpoints = [
            own
            for own in examination["viewpoints"]
            if not ledger.responses.get(examination["post_id"], REPLY, own["comment_id"]).deleted
        ]
        narrative.examination = examination | {"viewpoints": viewpoints}
