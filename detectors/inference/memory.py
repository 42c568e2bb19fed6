"""Spares a network the inputs that it has just seen."""

from collections.abc import Callable, Iterable, MutableMapping, Sequence
from typing import TypeVar

KeyT = TypeVar("KeyT")
ResultT = TypeVar("ResultT")


def recall_or_compute(
    remembered: MutableMapping[KeyT, ResultT], keys: Sequence[KeyT], compute: Callable[[list[KeyT]], Iterable[ResultT]]
) -> dict[KeyT, ResultT]:
    """A result for every key, even if they outnumber the cache. The new ones are computed once each, in one call."""
    results = {key: remembered[key] for key in keys if key in remembered}
    if new := [key for key in dict.fromkeys(keys) if key not in results]:
        fresh = dict(zip(new, compute(new), strict=True))
        remembered.update(fresh)
        results.update(fresh)
    return results
