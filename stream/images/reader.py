"""Turns the images of a batch of posts into pictures, and keys by which reposts are known. Each is decoded once."""

from base64 import b64encode
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from cachetools import TTLCache

from detectors.images.decoding import BadImageError, decode
from detectors.images.pdq import pdq
from detectors.images.picture import picture_of
from stream.images.local import is_address, read_local, references_of
from stream.images.remote import fetch_all
from stream.records.inputs import Post
from stream.records.internal import LOOK, Images, key_of

# About 40 MB. They are forgotten soon, so that a deleted post's image does not stay.
_REMEMBERED_IMAGES, _REMEMBERED_SECONDS = 2048, 300


class _Seen(NamedTuple):
    look: str | None
    """None for an image too plain to hash."""
    picture: str | None


class ImageReader:
    def __init__(self, hosts: Collection[str], *, pictures: bool = True) -> None:
        self._hosts, self._pictures = hosts, pictures
        self._remembered: TTLCache[str, _Seen] = TTLCache(_REMEMBERED_IMAGES, _REMEMBERED_SECONDS)

    def __call__(self, posts: Sequence[tuple[Post, str | None]]) -> list[Images]:
        """Each post comes with the folder of the file that it was read from, if it was."""
        self._remembered.expire()
        named = [{key_of(repr((own, folder))): (own, folder) for own in references_of(post)} for post, folder in posts]
        seen = self._read({name: source for own in named for name, source in own.items()})
        return [_images([(reference, seen[name]) for name, (reference, _) in own.items()]) for own in named]

    def _read(self, sources: dict[str, tuple[Any, str | None]]) -> dict[str, _Seen | BadImageError]:
        seen: dict[str, _Seen | BadImageError] = {name: own for name in sources if (own := self._remembered.get(name))}
        remote = {name: own for name, (own, _) in sources.items() if name not in seen and is_address(own)}
        seen |= zip(remote, fetch_all(list(remote.values()), self._hosts, self._see), strict=True)
        for name in sources.keys() - seen.keys():
            try:
                seen[name] = self._see(read_local(*sources[name]))
            except BadImageError as error:
                seen[name] = error.with_traceback(None)
        # A failure may pass, so it is not remembered.
        self._remembered.update({name: own for name, own in seen.items() if isinstance(own, _Seen)})
        return seen

    def _see(self, content: bytes) -> _Seen:
        image = decode(content)
        return _Seen(pdq(image), b64encode(picture_of(image)).decode() if self._pictures else None)


def _images(seen: list[tuple[Any, _Seen | BadImageError]]) -> Images:
    """An address names its image even if that was not fetched. A placeholder such as "none" must name nothing."""
    read = [own for _, own in seen if isinstance(own, _Seen)]
    naming = (reference for reference, own in seen if isinstance(own, BadImageError) or own.look)
    keys = [f"{LOOK}{own.look}" for own in read if own.look]
    keys += [f"address:{key_of(reference)}" for reference in naming if is_address(reference)]
    faults = [f"An image was left out: {own}." for _, own in seen if isinstance(own, BadImageError)]
    return Images(*(list(dict.fromkeys(own)) for own in (keys, faults, [own.picture for own in read if own.picture])))
