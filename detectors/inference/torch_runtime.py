"""Runs a network in PyTorch: half precision on CUDA, and the fp32 reference on the CPU."""

from collections.abc import Iterable, Sequence

import structlog
import torch

from detectors.arrays import Array
from detectors.errors import ModelError
from detectors.inference.batching import Batch

log = structlog.get_logger()


class TorchRuntime:
    def __init__(self, network: torch.nn.Module, device: str) -> None:
        self._device = torch.device(device)
        self._on_gpu = self._device.type == "cuda"
        self._network = network.to(self._device).eval()
        self._copy_stream = torch.cuda.Stream(self._device) if self._on_gpu else None  # type: ignore[no-untyped-call]
        # A GPU gains more from few, full batches than it loses to padding.
        self.token_budget, self.pad_to = (65_536, 16) if self._on_gpu else (1024, 1)

    def run(self, batches: Iterable[Batch]) -> list[Sequence[Array]]:
        # Nothing waits for the GPU until every batch is queued, so building and copying
        # one batch overlaps with computing the one before.
        with torch.inference_mode(), torch.autocast(self._device.type, torch.float16, enabled=self._on_gpu):
            queued = [self._queue(batch) for batch in batches]
        return [[output.float().cpu().numpy() for output in outputs] for outputs in queued]

    def _queue(self, batch: Batch) -> Sequence[torch.Tensor]:
        items, tokens = next(iter(batch.values())).shape[:2]
        while items == 1 or items * tokens <= self.token_budget:
            try:
                outputs: Sequence[torch.Tensor] = self._network(**self._upload(batch))
            except torch.OutOfMemoryError:
                if items == 1:
                    raise ModelError("the GPU has no memory left for a single post; use --device cpu") from None
                self.token_budget = items * tokens // 2
                log.warning("out of GPU memory; using smaller batches", token_budget=self.token_budget)
            else:
                return outputs
        halves = [
            self._queue({name: values[rows] for name, values in batch.items()})
            for rows in (slice(items // 2), slice(items // 2, None))
        ]
        return [torch.cat(parts) for parts in zip(*halves, strict=True)]

    def _upload(self, batch: Batch) -> dict[str, torch.Tensor]:
        tensors = {name: torch.from_numpy(values) for name, values in batch.items()}
        if self._copy_stream is None:
            return tensors
        with torch.cuda.stream(self._copy_stream):
            tensors = {name: host.pin_memory().to(self._device, non_blocking=True) for name, host in tensors.items()}
        compute_stream = torch.cuda.current_stream(self._device)
        compute_stream.wait_stream(self._copy_stream)
        for tensor in tensors.values():
            # Otherwise the allocator may reuse the memory while the compute stream still reads it.
            tensor.record_stream(compute_stream)
        return tensors
