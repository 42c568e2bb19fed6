"""The account of a feed: every message is counted once."""

from enum import StrEnum

from pydantic import Field

from stream.records.outputs import Output


class Skip(StrEnum):
    OTHER_KIND = "not an event"
    LANGUAGE = "another language"
    KEYWORD = "no keyword"
    UNFOLLOWED = "about a post that is not followed"
    REPEAT = "sent again"


class Tally(Output):
    """`messages` = `events` + `dead_letters` + all that are `skipped`."""

    messages: int = 0
    events: int = 0
    dead_letters: int = 0
    skipped: dict[str, int] = Field(default_factory=dict)
    reconnections: int = 0
    gaps: int = 0
    failure: str | None = None
    """Why the feed is down, while it is."""

    def skip(self, reason: Skip) -> None:
        self.skipped[reason.value] = self.skipped.get(reason, 0) + 1
