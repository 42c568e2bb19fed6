"""Stores a fine-tuned network as its difference from the pretrained encoder inside it."""

import torch
from torch import Tensor

_STEPS = ":steps"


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
