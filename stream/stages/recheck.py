"""After a change to the bank, finds the stored posts whose scores it may alter."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from more_itertools import chunked
from sqlalchemy import ColumnElement, select, tuple_

from retrieval.bank.matcher import Bank
from stream.records.fields import MAX_TEXT_CHARACTERS
from stream.records.inputs import Author, Post
from stream.records.internal import Origin, Received
from stream.store.bank import BankStore
from stream.store.database import Store
from stream.store.schema import PostRow, narratives, posts

_POSTS_A_PAGE, _NARRATIVES_A_QUERY = 1000, 500


def posts_to_rescore(store: Store, most_recent: int) -> Iterator[list[Received]]:
    """The request is cleared only after the last batch has been taken, so a crash repeats the work."""
    asked = store.writer()
    if asked.recheck_since is None:
        return
    changed = BankStore(store).changed_since(asked.recheck_since)
    with store.connection(writing=False) as connection:
        matched = select(narratives.c.id, narratives.c.matches).where(narratives.c.matches.is_not(None))
        affected = [narrative_id for narrative_id, matches in connection.execute(matched) if _cites(matches, changed)]
    # However old their posts are, so that a withdrawn fact-check takes its alert with it.
    for ids in chunked(affected, _NARRATIVES_A_QUERY):
        for page in _pages(store, posts.c.narrative_id.in_(ids)):
            yield list(map(_received, page))
    bank, seen = Bank(BankStore(store).checks()), 0
    # A flagged post is matched whatever its words. For a confirmation that is not worth it: it is flagged already.
    any_flagged = any(check.claim_id in changed and not check.alert_id for check in bank.checks)
    for page in _pages(store, posts.c.text.is_not(None)):
        if seen >= most_recent:
            break
        recent, seen = page[: most_recent - seen], seen + len(page)
        likely = bank.resemble([post.text or "" for post in recent], changed)
        yield [
            _received(post)
            for post, alike in zip(recent, likely, strict=True)
            if alike or (post.flagged and any_flagged) or _cites(post.matches, changed)
        ]
    with store.transaction() as ledger:
        if ledger.writer.recheck_requests == asked.recheck_requests:
            ledger.writer.recheck_since = None


def _cites(matches: list[dict[str, Any]] | None, claim_ids: set[str]) -> bool:
    return any(match["claim_id"] in claim_ids for match in matches or [])


def _pages(store: Store, condition: ColumnElement[bool]) -> Iterator[list[PostRow]]:
    """The latest to arrive first."""
    first = query = select(posts).where(condition).order_by(posts.c.arrived_at.desc(), posts.c.id.desc())
    while True:
        with store.connection(writing=False) as connection:
            page = [PostRow(*row) for row in connection.execute(query.limit(_POSTS_A_PAGE))]
        if not page:
            return
        yield page
        last = page[-1]
        query = first.where(tuple_(posts.c.arrived_at, posts.c.id) < (last.arrived_at, last.id))


def _received(post: PostRow) -> Received:
    title, text = None, post.text or ""
    if len(text) > MAX_TEXT_CHARACTERS:
        # The store joins them, and each has its own limit.
        end = text.rindex("\n", 0, MAX_TEXT_CHARACTERS + 1)
        title, text = text[:end], text[end + 1 :]
    event = Post(
        id=post.id,
        title=title,
        text=text,
        edited_at=None if post.edited_at is None else datetime.fromtimestamp(post.edited_at, UTC),
        lang=post.lang,
        url=post.url,
        author=Author(id=post.author_id, followers=post.followers, verified=post.verified),
    )
    return Received(event, post.id, post.created_at or 0, Origin("recheck", 0), arrived=post.arrived_at)
