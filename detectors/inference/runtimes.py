"""Puts a network on the chosen device: compiled to int8 and cached for the CPU, and as it is elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import structlog
from tokenizers import Tokenizer

from detectors.inference.batching import Batch, Runtime
from detectors.inference.cache import cached_folder
from detectors.inference.device import Device, resolve_device

if TYPE_CHECKING:
    from torch.nn import Module

    from detectors.inference.int8 import Ranges

# Raise this whenever a change to a network or to int8.py would alter a compiled graph.
_COMPILER_VERSION = 1
_GRAPH_FILE, _TOKENIZER_FILE = "int8.onnx", "tokenizer.json"

log = structlog.get_logger()


@dataclass(frozen=True)
class Source:
    """A network in PyTorch, with what compiling it needs."""

    network: "Module"
    tokenizer: Tokenizer
    ranges: Callable[[], "Ranges"]
    example: Batch


def open_runtime(name: str, load: Callable[[], Source], device: Device, threads: int) -> tuple[Runtime, Tokenizer]:
    """`name` must change with the weights."""
    device = resolve_device(device)
    # PyTorch is imported only where it is used: the int8 path starts in a fraction of the time without it.
    if device is Device.CPU:
        from detectors.inference.onnx_runtime import OnnxRuntime

        folder = compiled(name, load)
        return OnnxRuntime(folder / _GRAPH_FILE, threads), Tokenizer.from_file(str(folder / _TOKENIZER_FILE))
    from detectors.inference.torch_runtime import TorchRuntime

    source = load()
    return TorchRuntime(source.network, device.torch_name), source.tokenizer


def compiled(name: str, load: Callable[[], Source]) -> Path:
    def build(folder: Path) -> None:
        log.info("downloading and compiling a model, once", model=name)
        from detectors.inference.int8 import export_int8

        source = load()
        (folder / _TOKENIZER_FILE).write_text(source.tokenizer.to_str(), encoding="utf-8")
        export_int8(source.network, source.ranges(), source.example, folder / _GRAPH_FILE)

    return cached_folder(f"{name}-v{_COMPILER_VERSION}", build)
