"""Puts a network on the chosen device: compiled to int8 and cached for the CPU, and as it is elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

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
    tokenizer: Tokenizer | None
    ranges: Callable[[], "Ranges"]
    example: Batch


def open_runtime(name: str, load: Callable[[], Source], device: Device, threads: int) -> tuple[Runtime, Tokenizer]:
    """For a network that reads tokens."""
    load = cache(load)
    runtime = open_network(name, load, device, threads)
    if resolve_device(device) is Device.CPU:
        return runtime, Tokenizer.from_file(str(compiled(name, load) / _TOKENIZER_FILE))
    return runtime, cast(Tokenizer, load().tokenizer)


def open_network(name: str, load: Callable[[], Source], device: Device, threads: int) -> Runtime:
    """`name` must change with the weights."""
    # PyTorch is imported only where it is used: the int8 path starts in a fraction of the time without it.
    if resolve_device(device) is Device.CPU:
        from detectors.inference.onnx_runtime import OnnxRuntime

        return OnnxRuntime(compiled(name, load) / _GRAPH_FILE, threads)
    from detectors.inference.torch_runtime import TorchRuntime

    return TorchRuntime(load().network, device.torch_name)


def prepare(name: str, load: Callable[[], Source], device: Device) -> None:
    """Does now the downloading and compiling that could take minutes on first use."""
    if resolve_device(device) is Device.CPU:
        compiled(name, load)
    else:
        load()


def compiled(name: str, load: Callable[[], Source]) -> Path:
    def build(folder: Path) -> None:
        log.info("downloading and compiling a model, once", model=name)
        from detectors.inference.int8 import export_int8

        source = load()
        if source.tokenizer:
            (folder / _TOKENIZER_FILE).write_text(source.tokenizer.to_str(), encoding="utf-8")
        export_int8(source.network, source.ranges(), source.example, folder / _GRAPH_FILE)

    return cached_folder(f"{name}-v{_COMPILER_VERSION}", build)
