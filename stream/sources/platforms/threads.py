"""Supplies the thread's post, where a platform names only a reply's parent or only the id of what was deleted."""

from cachetools import FIFOCache

from stream.sources.platforms.events import Fields

REMEMBERED_REPLIES = 100_000


class Threads:
    """Remembers the latest replies and edits, at about 300 bytes each."""

    def __init__(self) -> None:
        self._post_of_reply: FIFOCache[str, str] = FIFOCache(REMEMBERED_REPLIES)
        self._post_of_version: FIFOCache[str, str] = FIFOCache(REMEMBERED_REPLIES)

    def place(self, event: Fields) -> Fields:
        """Takes a converter's events in order."""
        own, target = str(event.get("id")), str(event.get("post_id"))
        if event.get("kind") == "delete" and own in self._post_of_reply:
            return event | {"post_id": self._post_of_reply[own]}
        if event.get("kind") == "delete" and own in self._post_of_version:
            return event | {"id": self._post_of_version[own]}
        if target in self._post_of_version:
            event = event | {"post_id": self._post_of_version[target]}
        elif target in self._post_of_reply and event.get("parent_id") == event.get("post_id"):
            event = event | {"post_id": self._post_of_reply[target]}
        if event.get("kind") == "comment":
            self._post_of_reply[own] = str(event.get("post_id"))
        elif "version_id" in event:
            self._post_of_version[str(event["version_id"])] = own
        return event
