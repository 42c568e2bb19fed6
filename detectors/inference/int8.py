"""Compiles a PyTorch network to an ONNX graph whose large matrix products run in int8.

The scales are static: they come from ranges observed in training, not from the batch at hand,
so a post gets the same result in any company.
"""

import logging
import warnings
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn

from detectors.inference.batching import Batch

Ranges = dict[str, Tensor]
"""For each linear layer, the lowest and highest value of each input channel: [2, channels]."""

# A few channels of a transformer are far larger than the rest. This power of each channel's range moves from
# the activations into the weights, so that neither loses all its precision (Xiao and others, SmoothQuant).
_SMOOTHING = 0.5
# Processors without VNNI add pairs of products in 16 bits, which weights of 8 bits would overflow.
_LARGEST_WEIGHT = 63


def observe_ranges(network: nn.Module, prefix: str | tuple[str, ...], batches: Iterable[Batch]) -> Ranges:
    """Runs the network, and records the inputs of the linear layers whose names start with `prefix`."""
    ranges: Ranges = {}

    def record(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        values = inputs[0].flatten(0, -2)
        values = torch.cat([values, ranges.get(name, values[:0])])
        ranges[name] = torch.stack([values.amin(0), values.amax(0)])

    hooks = [
        layer.register_forward_pre_hook(partial(record, name))
        for name, layer in network.named_modules()
        if isinstance(layer, nn.Linear) and name.startswith(prefix)
    ]
    with torch.no_grad():
        for batch in batches:
            network(**{name: torch.from_numpy(values) for name, values in batch.items()})
    for hook in hooks:
        hook.remove()
    return ranges


class _Int8Linear(nn.Module):
    """Exists only to be exported: its operators are ONNX Runtime's."""

    def __init__(self, layer: nn.Linear, channel_ranges: Tensor) -> None:
        super().__init__()
        smoothing = channel_ranges.abs().amax(0).clamp(min=1e-2) ** _SMOOTHING
        low, high = (channel_ranges / smoothing).min().clamp(max=0), (channel_ranges / smoothing).max().clamp(min=1e-6)
        steps = smoothing * (high - low) / 255
        weights = (layer.weight.detach() * steps).T
        weight_steps = weights.abs().amax(0).clamp(min=1e-12) / _LARGEST_WEIGHT
        self.inverse_steps = nn.Buffer(1 / steps)
        self.zero = nn.Buffer((-low / (high - low) * 255).round().to(torch.uint8))
        self.one = nn.Buffer(torch.tensor(1.0))
        self.weights = nn.Buffer((weights / weight_steps).round().to(torch.int8).contiguous())
        self.weight_steps = nn.Buffer(weight_steps)
        self.bias = layer.bias

    def forward(self, values: Tensor) -> Tensor:
        quantised = torch.onnx.ops.symbolic(
            "QuantizeLinear", (values * self.inverse_steps, self.one, self.zero), dtype=torch.uint8, shape=values.shape
        )
        return torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (quantised, self.weights, self.one, self.weight_steps, self.zero, None, self.bias),
            dtype=torch.float32,
            shape=(*values.shape[:-1], self.weights.shape[1]),
            version=1,
        )


def export_int8(network: nn.Module, ranges: Ranges, example: Batch, path: Path) -> None:
    """Uses up the network. `example` needs two or more items of two or more tokens, or those sizes are fixed."""
    for name, layer in list(network.named_modules()):
        if name in ranges and isinstance(layer, nn.Linear):
            network.set_submodule(name, _Int8Linear(layer, ranges[name]))
    token_inputs = ("input_ids", "attention_mask")
    shapes = {name: {0: "items", 1: "tokens"} if name in token_inputs else {0: "items"} for name in example}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            f=path,
            kwargs={name: torch.from_numpy(values) for name, values in example.items()},
            dynamic_shapes=shapes,
            external_data=False,
            verbose=False,
        )
