"""Finds the stored images that look like a post's, through resizing and recompression."""

from collections.abc import Iterator, Sequence

import numpy as np
from sqlalchemy import select

from detectors.arrays import Array
from detectors.images.pdq import SAME_IMAGE_BITS
from stream.records.internal import LOOK
from stream.store.history import examples
from stream.store.ledger import Ledger
from stream.store.schema import links, narratives

_IMAGES_IN_MEMORY = 50_000


class _Hashes:
    """The latest `size` of them."""

    def __init__(self, size: int) -> None:
        self._keys: list[str] = []
        self._held: set[str] = set()
        self._size, self._added, self._words = size, 0, np.zeros((4, size), np.uint64)

    def add(self, key: str) -> None:
        if key.startswith(LOOK) and key not in self._held:
            place, self._added = self._added % self._size, self._added + 1
            self._held.difference_update(self._keys[place : place + 1])
            self._keys[place : place + 1], self._words[:, place] = [key], _words(key)
            self._held.add(key)

    def like(self, keys: Sequence[str]) -> Iterator[str]:
        """The keys themselves, then those that look the same, nearest first."""
        yield from keys
        for key in (own for own in keys if own.startswith(LOOK)):
            differing = np.bitwise_count(self._words[:, : len(self._keys)] ^ _words(key)[:, None]).sum(0, np.int16)
            near = np.flatnonzero(differing <= SAME_IMAGE_BITS).tolist()
            yield from (own for _, own in sorted((differing[place], self._keys[place]) for place in near))


class Looks:
    """Each part is read from the store when it is first needed."""

    def __init__(self) -> None:
        self._recent: _Hashes | None = None
        self._confirmed, self._reviews_seen = _Hashes(1), 0
        self._examples: dict[str, list[tuple[str, str]]] = {}

    def note(self, keys: Sequence[str]) -> None:
        if self._recent:
            for key in keys:
                self._recent.add(key)

    def in_narratives(self, ledger: Ledger, keys: Sequence[str]) -> Iterator[str]:
        """The keys of links that may lead to a narrative with one of these images."""
        if self._recent is None:
            ledger.narratives.flush()
            ledger.links.flush()
            linked = select(links.c.key).join(narratives, narratives.c.id == links.c.narrative_id)
            latest = linked.where(links.c.key.startswith(LOOK)).order_by(narratives.c.active_at.desc())
            self._recent = _Hashes(_IMAGES_IN_MEMORY)
            self.note(ledger.connection.scalars(latest.limit(_IMAGES_IN_MEMORY)).all()[::-1])
        return self._recent.like(keys)

    def confirmed_in(self, ledger: Ledger, keys: Sequence[str]) -> str | None:
        """The narrative in which a reviewer confirmed a post with one of these images."""
        if self._reviews_seen != ledger.writer.last_review:
            self._read_examples(ledger)
        for key in self._confirmed.like(keys) if self._examples else ():
            for narrative_id, post_id in self._examples.get(key, ()):
                # Its post may have been deleted since.
                if ledger.examples.get(narrative_id, post_id).text is not None:
                    return narrative_id
        return None

    def _read_examples(self, ledger: Ledger) -> None:
        ledger.narratives.flush()
        confirmed = select(narratives.c.id).where(
            narratives.c.id == examples.c.narrative_id, narratives.c.decision == "confirm"
        )
        self._examples, self._reviews_seen = {}, ledger.writer.last_review
        order = list(examples.primary_key)
        for example in ledger.examples.where(examples.c.images.is_not(None), confirmed.exists(), order=order):
            for key in example.images or ():
                self._examples.setdefault(key, []).append((example.narrative_id, example.post_id))
        self._confirmed = _Hashes(max(1, len(self._examples)))
        for key in self._examples:
            self._confirmed.add(key)


def _words(key: str) -> Array:
    return np.frombuffer(bytes.fromhex(key.removeprefix(LOOK)), np.uint64)
