"""Spares a network the inputs that it has just seen."""

from collections.abc import Callable, Iterable, MutableMapping, Sequence
from hashlib import blake2b
from typing import TypeVar

InputT = TypeVar("InputT")
ResultT = TypeVar("ResultT")


def recall_or_compute(
    remembered: MutableMapping[bytes, ResultT],
    inputs: Sequence[InputT],
    compute: Callable[[list[InputT]], Iterable[ResultT]],
    text_of: Callable[[InputT], str] = repr,
) -> list[ResultT]:
    """A result for every input, even if they outnumber the cache. The new ones are computed once each, in one call.

    The keys are digests, so that a deleted post's text does not stay in memory.
    """
    keys = [blake2b(text_of(own).encode(), digest_size=16).digest() for own in inputs]
    results = {key: remembered[key] for key in keys if key in remembered}
    if new := {key: own for key, own in zip(keys, inputs, strict=True) if key not in results}:
        fresh = dict(zip(new, compute(list(new.values())), strict=True))
        remembered.update(fresh)
        results.update(fresh)
    return [results[key] for key in keys]
