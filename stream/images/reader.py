"""Turns the images of a batch of posts into keys by which reposts are known. Each is decoded once."""

from collections.abc import Collection, Sequence
from typing import Any

from cachetools import LRUCache

from detectors.images.decoding import BadImageError, decode
from detectors.images.pdq import pdq
from stream.images.local import is_address, read_local, references_of
from stream.images.remote import fetch_all
from stream.records.inputs import Post
from stream.records.internal import LOOK, Images, key_of

_REMEMBERED_IMAGES = 65_536
_Hashed = str | BadImageError | None


class ImageReader:
    def __init__(self, hosts: Collection[str]) -> None:
        self._hosts = hosts
        self._remembered: LRUCache[str, str | None] = LRUCache(_REMEMBERED_IMAGES)

    def __call__(self, posts: Sequence[tuple[Post, str | None]]) -> list[Images]:
        """Each post comes with the folder of the file that it was read from, if it was."""
        named = [{key_of(repr((own, folder))): (own, folder) for own in references_of(post)} for post, folder in posts]
        hashed = self._hash({name: source for own in named for name, source in own.items()})
        return [_images([(reference, hashed[name]) for name, (reference, _) in own.items()]) for own in named]

    def _hash(self, sources: dict[str, tuple[Any, str | None]]) -> dict[str, _Hashed]:
        hashed: dict[str, _Hashed] = {name: self._remembered[name] for name in sources if name in self._remembered}
        remote = {name: own for name, (own, _) in sources.items() if name not in hashed and is_address(own)}
        hashed |= zip(remote, fetch_all(list(remote.values()), self._hosts, _look), strict=True)
        for name in sources.keys() - hashed.keys():
            try:
                hashed[name] = _look(read_local(*sources[name]))
            except BadImageError as error:
                hashed[name] = error.with_traceback(None)
        # A failure may pass, so it is not remembered.
        self._remembered.update({name: own for name, own in hashed.items() if not isinstance(own, BadImageError)})
        return hashed


def _look(content: bytes) -> str | None:
    return pdq(decode(content))


def _images(hashed: list[tuple[Any, _Hashed]]) -> Images:
    """An address names its image even if that was not fetched. A placeholder such as "none" must name nothing."""
    keys = [f"{LOOK}{own}" for _, own in hashed if isinstance(own, str)]
    keys += [f"address:{key_of(reference)}" for reference, own in hashed if own is not None and is_address(reference)]
    faults = [f"An image was left out: {own}." for _, own in hashed if isinstance(own, BadImageError)]
    return Images(list(dict.fromkeys(keys)), list(dict.fromkeys(faults)))
