"""Multi-head attention that shows its weights, for the layers that UEEI and ACIM add to their encoders."""

import torch
from torch import Tensor, nn

# Small enough for half precision.
_HIDDEN = -1e4


def hiding(mask: Tensor) -> Tensor:
    """From a mask [items, keys] to a bias [items, 1, 1, keys] that takes all weight from the padding."""
    return (1 - mask[:, None, None].float()) * _HIDDEN


def mean_of(states: Tensor, mask: Tensor) -> Tensor:
    """[items, tokens, size] and [items, tokens] to [items, size]"""
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


class Attention(nn.Module):
    def __init__(self, query: nn.Linear, key: nn.Linear, value: nn.Linear, heads: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self._heads = query, key, value, heads

    def weights(self, queries: Tensor, keys: Tensor, bias: Tensor | float = 0.0) -> Tensor:
        """[items, queries, size] and [items or 1, keys, size] to [items, heads, queries, keys]"""
        query, key = self._split(self.query(queries)), self._split(self.key(keys))
        return torch.softmax(query * query.shape[-1] ** -0.5 @ key.mT + bias, -1)

    def forward(self, queries: Tensor, keys: Tensor, bias: Tensor | float = 0.0) -> tuple[Tensor, Tensor]:
        """What the queries read, [items, queries, size], and the weights."""
        weights = self.weights(queries, keys, bias)
        return (weights @ self._split(self.value(keys))).transpose(1, 2).flatten(2), weights

    def _split(self, states: Tensor) -> Tensor:
        return states.view(*states.shape[:2], self._heads, states.shape[2] // self._heads).transpose(1, 2)
