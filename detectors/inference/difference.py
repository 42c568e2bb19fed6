"""Stores a fine-tuned network as its difference from the pretrained encoder inside it."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from detectors.errors import ModelError, first_line
from detectors.inference.int8 import Ranges

_STEPS, _RANGE_PREFIX = ":steps", "range:"


def save_difference(network: nn.Module, pretrained: dict[str, Tensor], ranges: Ranges, path: Path) -> None:
    tensors = to_difference(network.state_dict(), pretrained)
    path.write_bytes(save(tensors | {_RANGE_PREFIX + name: values for name, values in ranges.items()}))


def load_difference(network: nn.Module, pretrained: dict[str, Tensor], path: Path) -> Ranges:
    """Leaves the network trained and ready for inference."""
    try:
        stored = load_file(path)
        ranges = {name.removeprefix(_RANGE_PREFIX): stored.pop(name) for name in list(stored) if _RANGE_PREFIX in name}
        network.eval().load_state_dict(from_difference(stored, pretrained))
    except (SafetensorError, RuntimeError, KeyError) as error:
        raise ModelError(f"{path} is damaged: {first_line(error)}") from None
    return ranges


def to_difference(tuned: dict[str, Tensor], pretrained: dict[str, Tensor]) -> dict[str, Tensor]:
    """Unchanged tensors are left out, and changed matrices take a byte a weight. The rest are kept as they are."""
    stored = {}
    for name, value in tuned.items():
        if name in pretrained and torch.equal(value, pretrained[name]):
            continue
        if name in pretrained and value.ndim == 2:
            change = value - pretrained[name]
            steps = change.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            stored[name], stored[name + _STEPS] = (change / steps).round().to(torch.int8), steps
        else:
            stored[name] = value.contiguous()
    return stored


def from_difference(stored: dict[str, Tensor], pretrained: dict[str, Tensor]) -> dict[str, Tensor]:
    return pretrained | {
        name: pretrained[name] + value * stored[name + _STEPS] if name + _STEPS in stored else value
        for name, value in stored.items()
        if not name.endswith(_STEPS)
    }
