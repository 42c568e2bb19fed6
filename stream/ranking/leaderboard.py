"""The best few rows of a sliding window, in memory that does not grow with the window's traffic."""

from bisect import insort
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from heapq import merge
from itertools import chain, islice, pairwise
from math import inf
from typing import Generic, TypeVar

RowT = TypeVar("RowT")

SLICES_A_WINDOW = 60


@dataclass(order=True, slots=True)
class Entry(Generic[RowT]):
    """Sorts best first; ties go to the smaller id."""

    negated_score: float
    id: str
    time: float = field(compare=False)
    row: RowT = field(compare=False)


@dataclass
class _Slice(Generic[RowT]):
    entries: list[Entry[RowT]] = field(default_factory=list)
    overflowed: bool = False
    needs_reload: bool = False


class Leaderboard(Generic[RowT]):
    """Keeps the best `size` entries of each sixtieth of the window, so the window's old edge moves in those steps.

    The list is exact. When a slice loses an entry and had turned others away, it is read again from the store.
    """

    def __init__(self, size: int, window_seconds: float, *, resumed: bool) -> None:
        """With `resumed`, the store holds rows that this board has not seen."""
        self._unread = resumed
        self._size = size
        self._slice_seconds = window_seconds / SLICES_A_WINDOW
        self._slices: dict[int, _Slice[RowT]] = {}
        self._slice_of: dict[str, _Slice[RowT]] = {}
        self._oldest: int | None = None

    def put(self, entry: Entry[RowT]) -> None:
        number = self._number(entry.time)
        if (held := self._take(entry.id)) and (self._number(held[1].time) != number or held[1] < entry):
            held[0].needs_reload |= held[0].overflowed
        if self._oldest is not None and number < self._oldest:
            return
        part = self._slices.get(number) or self._slices.setdefault(number, _Slice())
        insort(part.entries, entry)
        self._slice_of[entry.id] = part
        if len(part.entries) > self._size:
            part.overflowed = True
            del self._slice_of[part.entries.pop().id]

    def remove(self, row_id: str) -> None:
        if held := self._take(row_id):
            held[0].needs_reload |= held[0].overflowed

    def best(self, now: float, load: Callable[[float, float], Iterable[Entry[RowT]]]) -> list[Entry[RowT]]:
        """`load(start, end)` gives at least the best `size` + 1 stored entries with start <= time < end."""
        self._oldest = self._number(now) - SLICES_A_WINDOW
        if self._unread:
            self._unread = False
            edges = [(self._oldest + step) * self._slice_seconds for step in range(SLICES_A_WINDOW + 2)]
            for entry in chain.from_iterable(load(start, end) for start, end in pairwise([*edges, inf])):
                self.put(entry)
        for number, part in list(self._slices.items()):
            if number < self._oldest or part.needs_reload:
                for entry in self._slices.pop(number).entries:
                    del self._slice_of[entry.id]
                if number >= self._oldest:
                    for entry in load(number * self._slice_seconds, (number + 1) * self._slice_seconds):
                        self.put(entry)
        return list(islice(merge(*(part.entries for part in self._slices.values())), self._size))

    def _number(self, time: float) -> int:
        return int(time // self._slice_seconds)

    def _take(self, row_id: str) -> tuple[_Slice[RowT], Entry[RowT]] | None:
        part = self._slice_of.pop(row_id, None)
        if part is None:
            return None
        position = next(position for position, entry in enumerate(part.entries) if entry.id == row_id)
        return part, part.entries.pop(position)
