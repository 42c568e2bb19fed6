"""Groups token sequences into batches, runs them, and restores their order."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import Protocol

import numpy as np

from detectors.arrays import Array

Batch = dict[str, Array]
"""A network's inputs by name, each with one row an item."""
BatchOf = Callable[[list[int]], Batch]
"""The batch of the items at these positions."""


class Runtime(Protocol):
    token_budget: int
    """The most tokens, padding included, in one batch."""
    pad_to: int
    """Sequences are padded to a multiple of this."""

    def run(self, batches: Iterable[Batch]) -> list[Sequence[Array]]:
        """The network's outputs for each batch, in order."""


def plan_batches(lengths: Sequence[int], token_budget: int, pad_to: int) -> Iterator[list[int]]:
    """Positions of the items in each batch.

    A batch holds one padded length, so an item's padding, and with it its result, never depends on its neighbours.
    """
    padded = [_padded(length, pad_to) for length in lengths]
    for length, group in groupby(sorted(range(len(padded)), key=padded.__getitem__), key=padded.__getitem__):
        positions, size = list(group), max(1, token_budget // length)
        for start in range(0, len(positions), size):
            yield positions[start : start + size]


def collate(sequences: Sequence[Sequence[int]], pad_to: int = 1) -> Batch:
    """`input_ids` and `attention_mask`: [items, tokens]."""
    input_ids = np.zeros((len(sequences), _padded(max(map(len, sequences)), pad_to)), dtype=np.int64)
    attention_mask = np.zeros_like(input_ids)
    for row, sequence in enumerate(sequences):
        input_ids[row, : len(sequence)] = sequence
        attention_mask[row, : len(sequence)] = 1
    return {"input_ids": input_ids, "attention_mask": attention_mask}


def infer(runtime: Runtime, sequences: Sequence[Sequence[int]], extras: Mapping[str, Array]) -> list[Array]:
    """Each output of the network, with a row for each of one or more sequences. `extras` are its other inputs."""

    def batch_of(positions: list[int]) -> Batch:
        tokens = collate([sequences[position] for position in positions], runtime.pad_to)
        return tokens | {name: values[positions] for name, values in extras.items()}

    results, original_order = _run(runtime, list(map(len, sequences)), batch_of)
    return [np.concatenate(output)[original_order] for output in zip(*results, strict=True)]


def infer_each(runtime: Runtime, lengths: Sequence[int], batch_of: BatchOf) -> list[tuple[Array, ...]]:
    """Each item's outputs, for inputs that are not tokens or outputs whose shapes differ."""
    results, original_order = _run(runtime, lengths, batch_of)
    rows = [row for outputs in results for row in zip(*outputs, strict=True)]
    return [rows[place] for place in original_order]


def _run(runtime: Runtime, lengths: Sequence[int], batch_of: BatchOf) -> tuple[list[Sequence[Array]], Array]:
    plan = list(plan_batches(lengths, runtime.token_budget, runtime.pad_to))
    return runtime.run(map(batch_of, plan)), np.argsort(list(chain.from_iterable(plan)))


def _padded(length: int, pad_to: int) -> int:
    return -(-length // pad_to) * pad_to
