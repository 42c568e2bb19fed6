"""Gives every event from a file an id and a time."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from time import time as wall_clock
from zlib import crc32

from stream.records.inputs import Comment, Delete, Engagement, Event, Feedback, Post
from stream.records.internal import Origin, Received
from stream.records.outputs import DeadLetter
from stream.sources.files import Parsed

SECONDS_A_ROW = 0.01
FIRST_REAL_TIME = 100_000_000
"""Rows before the first that has a time count from 1970, and stay below this."""
_CLOCK_TOLERANCE_SECONDS = 300
_POSTS = ""


def stated_time(event: Event, now: float) -> tuple[float | None, bool]:
    """The event's own time, and whether it was set aside for lying in the future, where it would move the clock."""
    stated = event.created_at or (event.edited_at if isinstance(event, Post) else None)
    if stated is None or stated.timestamp() > now + _CLOCK_TOLERANCE_SECONDS:
        return None, stated is not None
    return stated.timestamp(), False


def identified(items: Iterable[Parsed | DeadLetter]) -> Iterator[Received | DeadLetter]:
    """A record without a usable time is taken to follow the one before it by a fixed step."""
    time = decided = 0.0
    # A database without a name lives in a temporary file, so memory stays flat however many ids there are.
    with closing(sqlite3.connect("")) as database:
        ids = _Ids(database)
        for item in items:
            if isinstance(item, DeadLetter):
                yield item
                continue
            event = item.event
            stated, future = stated_time(event, wall_clock())
            if isinstance(event, Feedback):
                # Decisions keep their own order, and may have been made long after the events around them.
                own = decided = round(max(time, decided) + SECONDS_A_ROW, 6) if stated is None else stated
            else:
                own = time = round(time + SECONDS_A_ROW, 6) if stated is None else stated
            holder, repeated = ids.settle(event, item.origin)
            for copy in ids.earlier_copies(event):
                yield Received(event, copy, own, item.origin, item.size)
            yield Received(event, holder, own, item.origin, item.size, repeated, future, folder=item.folder)


class _Ids:
    """Keeps apart the records that share an id. A reference to such an id means its latest holder.

    Posts share one scope; the comments of each post have their own.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("PRAGMA cache_size = -65536")
        database.execute(
            "CREATE TABLE ids (scope, given, holder, checksum, deleted, PRIMARY KEY (scope, given)) WITHOUT ROWID"
        )
        database.execute("CREATE TABLE copies (given, checksum, holder, PRIMARY KEY (given, checksum, holder))")

    def earlier_copies(self, event: Event) -> list[str]:
        """For the delete of a post that came more than once with one id and text, the ids that it had before."""
        if not isinstance(event, Delete) or event.post_id is not None or not (latest := self._find(_POSTS, event.id)):
            return []
        query = "DELETE FROM copies WHERE given = ? AND checksum = ? RETURNING holder"
        return sorted(holder for (holder,) in self._database.execute(query, (event.id, latest[1])))

    def settle(self, event: Event, origin: Origin) -> tuple[str, bool]:
        """The event's id, and whether it had to differ from the given one. Points `post_id` at its holder."""
        given = event.id or str(origin)
        scope = _POSTS
        if not isinstance(event, Post) and event.post_id is not None:
            scope = event.post_id = self._holder(_POSTS, event.post_id)
        match event:
            case Delete():
                self._database.execute("UPDATE ids SET deleted = 1 WHERE scope = ? AND given = ?", (scope, given))
                return self._holder(scope, given), False
            case Post() if event.edited_at is not None:
                return self._holder(scope, given), False
            case Engagement() | Feedback():
                return given, False
            case _:
                return self._claim(scope, given, event, origin)

    def _claim(self, scope: str, given: str, event: Post | Comment, origin: Origin) -> tuple[str, bool]:
        checksum = crc32(event.text.encode())
        earlier = self._find(scope, given)
        # The same words again are a redelivery if they are a comment's, or if they were deleted.
        if earlier and earlier[1] == checksum and (earlier[2] or isinstance(event, Comment)):
            return earlier[0], False
        holder = f"{given}@{origin}" if earlier else given
        if earlier and isinstance(event, Post):
            self._database.execute("REPLACE INTO copies VALUES (?, ?, ?)", (given, earlier[1], earlier[0]))
        self._database.execute("REPLACE INTO ids VALUES (?, ?, ?, ?, 0)", (scope, given, holder, checksum))
        return holder, earlier is not None

    def _holder(self, scope: str, given: str) -> str:
        earlier = self._find(scope, given)
        return earlier[0] if earlier else given

    def _find(self, scope: str, given: str) -> tuple[str, int, int] | None:
        query = "SELECT holder, checksum, deleted FROM ids WHERE scope = ? AND given = ?"
        found: tuple[str, int, int] | None = self._database.execute(query, (scope, given)).fetchone()
        return found
