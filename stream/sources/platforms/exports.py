"""Knows a platform's records among those of a file."""

from collections.abc import Mapping
from types import ModuleType

from stream.sources.columns import remapped
from stream.sources.formats import Format
from stream.sources.platforms import bluesky, mastodon, reddit, twitter_v1, twitter_v2
from stream.sources.platforms.events import Fields
from stream.sources.platforms.threads import Threads

PLATFORMS: Mapping[Format, tuple[ModuleType, ...]] = {
    Format.TWITTER: (twitter_v2, twitter_v1),
    Format.BLUESKY: (bluesky,),
    Format.MASTODON: (mastodon,),
    Format.REDDIT: (reddit,),
}


class Exports:
    """One serves all the files of a run, since a thread may go on in the next."""

    def __init__(self, format: Format | None, chosen: Mapping[str, str]) -> None:
        self._platforms = [own for name, group in PLATFORMS.items() if format in (name, None) for own in group]
        self._forced = self._platforms[-1] if format in PLATFORMS else None
        self._chosen, self._threads = chosen, Threads()

    def recognises(self, record: Fields) -> bool:
        return any(own.recognises(record) for own in self._platforms)

    def events_of(self, record: Fields) -> list[Fields] | None:
        """None for a record of no platform."""
        platform = next((own for own in self._platforms if own.recognises(record)), self._forced)
        if platform is None:
            return None
        # Researchers add their labels to the records as they are.
        label = {"label": record["label"]} if "label" in record else {}
        events = platform.events_of(record)
        return [self._threads.place(remapped(event | label, record, self._chosen)) for event in events]
