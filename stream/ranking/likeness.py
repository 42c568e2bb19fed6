"""The recently active narratives, in bounded memory, and which of them a new post is most like."""

from collections import OrderedDict
from collections.abc import Iterable, Mapping
from itertools import islice

import numpy as np

from detectors.pretrained.models import EMBEDDING_SIZE
from retrieval.sketches import Sketch
from stream.store.ledger import Ledger

_NEIGHBOURS = 11
# Posts are multiplied with the narratives this many at a time, which costs a tenth of doing it one by one.
_POSTS_A_PRODUCT = 128


class Likeness:
    """Lone posts and established narratives have `size` places each, so that the many cannot push out the few."""

    def __init__(self, size: int) -> None:
        self._size, self._loaded = size, False
        self._places: tuple[OrderedDict[str, int], ...] = (OrderedDict(), OrderedDict())
        self._free: list[int] = []
        self._held: list[tuple[str, Sketch] | None] = []
        self._meanings = np.zeros((2 * size + 1, EMBEDDING_SIZE), np.float32)
        self.expect([])

    def expect(self, sketches: Iterable[str]) -> None:
        """Names those that `nearest` may be asked about, in order. It only saves time."""
        self._expected = iter(dict.fromkeys(sketches))
        self._block: dict[str, tuple[int, Sketch]] = {}
        self._asked = self._products = np.zeros((0, 0), np.float32)

    def nearest(self, ledger: Ledger, packed: str) -> list[tuple[float, str, Sketch]]:
        """A few narratives with their likeness and mean sketch, the most alike first."""
        self._load(ledger)
        if packed not in self._block:
            self._multiply(packed)
        row, sketch = self._block[packed]
        products = self._products[row, : len(self._held)]
        best = np.argpartition(products, -_NEIGHBOURS)[-_NEIGHBOURS:] if len(products) > _NEIGHBOURS else None
        held = filter(None, self._held if best is None else map(self._held.__getitem__, best.tolist()))
        return sorted(((sketch.likeness(own), name, own) for name, own in held), key=lambda own: (-own[0], own[1]))

    def note(self, name: str, established: bool, sketches: Mapping[str, str] | None) -> None:
        """Records activity, and new sketches if given."""
        if not self._loaded:
            return
        place = self._places[0].pop(name, self._places[1].pop(name, None))
        if sketches:
            place = self._new_place() if place is None else place
            self._hold(place, (name, Sketch.of(list(sketches.values()))))
        if place is None:
            return
        if sketches is not None and not sketches:
            self._hold(place, None)
            return
        places = self._places[established]
        places[name] = place
        if len(places) > self._size:
            self._hold(places.popitem(last=False)[1], None)

    def lacks(self, name: str) -> bool:
        return self._loaded and not any(name in places for places in self._places)

    def _load(self, ledger: Ledger) -> None:
        if not self._loaded:
            self._loaded = True
            for profile in ledger.latest_profiles(self._size):
                self.note(*profile)

    def _multiply(self, packed: str) -> None:
        block = dict.fromkeys([packed, *islice(self._expected, _POSTS_A_PRODUCT)])
        self._block = {own: (row, Sketch.of([own])) for row, own in enumerate(block)}
        self._asked = np.stack([sketch.meaning for _, sketch in self._block.values()])
        self._products = np.empty((len(block), len(self._meanings)), np.float32)
        self._products[:, : len(self._held)] = self._asked @ self._meanings[: len(self._held)].T

    def _new_place(self) -> int:
        if self._free:
            return self._free.pop()
        self._held.append(None)
        return len(self._held) - 1

    def _hold(self, place: int, held: tuple[str, Sketch] | None) -> None:
        self._held[place], self._meanings[place] = held, held[1].meaning if held else 0
        if held is None:
            self._free.append(place)
        if self._block:
            self._products[:, place] = self._asked @ self._meanings[place]
