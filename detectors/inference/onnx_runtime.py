"""Runs a compiled int8 network on the CPU."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import onnxruntime

from detectors.arrays import Array
from detectors.inference.batching import Batch


class OnnxRuntime:
    # Small enough for a batch's activations to stay in the processor's cache.
    token_budget = 256
    # Every padded token costs as much as a real one.
    pad_to = 1

    def __init__(self, graph: Path, threads: int) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # A batch to a thread scales better than all threads on each small batch.
        options.intra_op_num_threads = 1
        self._map = ThreadPoolExecutor(threads).map if threads > 1 else map
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def run(self, batches: Iterable[Batch]) -> list[Sequence[Array]]:
        return list(self._map(partial(self._session.run, None), batches))
