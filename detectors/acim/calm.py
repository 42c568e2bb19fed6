"""CALM, the causal attention layer of section 3.2, and its place in the first attention layer of BERT and of Swin."""

from collections.abc import Collection
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from detectors.acim.design import Part
from detectors.attention import Attention, hiding
from detectors.errors import ModelError

DICTIONARY_SIZE = 64


class Intervention(NamedTuple):
    """Attention over the sample's own positions, [items, heads, queries, keys], before and after CALM."""

    original: Tensor
    counterfactual: Tensor


class Calm(nn.Module):
    """In-sample and cross-sample attention. They share one set of projections, so their outputs share a space."""

    dictionary: Tensor

    def __init__(self, attention: Attention, without: Collection[Part] = ()) -> None:
        super().__init__()
        self.attention, size = attention, attention.value.out_features
        self._in_sample, self._cross_sample = Part.ISA not in without, Part.CSA not in without
        # A buffer: K-means sets it once, and training leaves it alone.
        self.register_buffer("dictionary", torch.zeros(DICTIONARY_SIZE, attention.key.in_features))
        self.merge = nn.Linear(size * (self._in_sample + self._cross_sample), size)
        # It starts as the attention that it replaces, so a pretrained encoder loses nothing.
        nn.init.eye_(self.merge.weight)
        nn.init.zeros_(self.merge.bias)

    def forward(self, queries: Tensor, keys: Tensor, bias: Tensor | float = 0.0) -> Tensor:
        """[items, queries, size] and [items, keys, size] to [items, queries, size]"""
        branches = [self.attention(queries, keys, bias)[0]] if self._in_sample else []
        branches += [self.attention(queries, self.dictionary[None])[0]] if self._cross_sample else []
        merged: Tensor = self.merge(torch.cat(branches, -1))
        return merged


class FirstLayer(nn.Module):
    """Stands where an encoder's first self-attention stood."""

    def __init__(self, calm: Calm) -> None:
        super().__init__()
        self.calm = calm
        self.intervention: Intervention | None = None
        """That of the last pass in training, for the losses."""

    def _attend(self, states: Tensor, bias: Tensor | float) -> Tensor:
        output: Tensor = self.calm(states, states, bias)
        if self.training:
            weights, enhanced = self.calm.attention.weights, states + output
            self.intervention = Intervention(weights(states, states, bias), weights(enhanced, enhanced, bias))
        return output


class _InBert(FirstLayer):
    def forward(self, states: Tensor, attention_mask: Tensor | None = None, **_: Any) -> tuple[Tensor, None]:
        """The mask is [posts, 1, tokens, tokens], and true where a token may look."""
        return self._attend(states, 0.0 if attention_mask is None else hiding(attention_mask[:, 0, 0])), None


class _InSwin(FirstLayer):
    def __init__(self, calm: Calm, replaced: Any) -> None:
        super().__init__(calm)
        self.position_bias, self.output = replaced.relative_position_bias, replaced.o_proj

    def forward(self, windows: Tensor, *_: Any, **__: Any) -> tuple[Tensor, None]:
        """The first block's windows are not shifted, so they need no mask."""
        return self.output(self._attend(windows, self.position_bias())), None


def put_in_bert(encoder: Any, without: Collection[Part]) -> None:
    layer = encoder.encoder.layer[0].attention
    own = layer.self
    layer.self = _InBert(Calm(Attention(own.query, own.key, own.value, own.num_attention_heads), without))


def put_in_swin(encoder: Any, without: Collection[Part]) -> None:
    block = encoder.encoder.layers[0].blocks[0]
    own = block.attention
    block.attention = _InSwin(
        Calm(Attention(own.q_proj, own.k_proj, own.v_proj, own.num_attention_heads), without), own
    )


def first_layer(encoder: nn.Module) -> FirstLayer | None:
    return next((module for module in encoder.modules() if isinstance(module, FirstLayer)), None)


def require_architecture(encoder: Any, architecture: str) -> None:
    if encoder.config.model_type != architecture:
        raise ModelError(f"CALM goes into a {architecture} encoder, and this one is a {encoder.config.model_type}")
