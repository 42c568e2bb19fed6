"""The emotion-level interaction of section 3.2: two graphs over a text's tokens, and two ways to aggregate them."""

import torch
from torch import Tensor, nn

from detectors.ueei.layers import CrossAttention, Sequence

_ALPHA = 0.65


def emotional_graph(emotion: Tensor, heads: Tensor, mask: Tensor) -> Tensor:
    """Three of [threads, tokens] give the edges' weights: [threads, tokens, tokens]."""
    affective = (emotion[:, :, None] - emotion[:, None, :]).abs()
    places = torch.arange(heads.shape[1], device=heads.device)
    dependent = heads[:, :, None] == places
    dependency = dependent | dependent.mT | (places[:, None] == places)
    return (_ALPHA * affective + (1 - _ALPHA) * dependency) * mask[:, :, None] * mask[:, None, :]


class GraphConvolution(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.transform = nn.Linear(size, size)

    def forward(self, nodes: Sequence, emotion: Tensor, heads: Tensor) -> Sequence:
        edges = emotional_graph(emotion, heads, nodes.mask)
        neighbours = edges @ nodes.states / edges.sum(-1, keepdim=True).clamp(min=1e-3)
        return nodes.having(nodes.states + self.transform(neighbours).relu())


class MaxAggregator(nn.Module):
    """Equation 13: the most extreme value of each feature, weighed against each fragment by a gate."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.extreme, self.own, self.gate = nn.Linear(size, size), nn.Linear(size, size), nn.Linear(size, 1)

    def forward(self, fragments: Sequence, nodes: Sequence) -> Tensor:
        extreme = nodes.states.masked_fill(nodes.mask[..., None] == 0, -1e4).amax(1, keepdim=True)
        share = self.gate(fragments.states).sigmoid()
        return torch.tanh(share * self.extreme(extreme) + (1 - share) * self.own(fragments.states))


class AggregatorFusion(nn.Module):
    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.attention, self.maximum = CrossAttention(size, dropout), MaxAggregator(size)
        self.merge = nn.Linear(2 * size, size)

    def forward(self, fragments: Sequence, nodes: Sequence) -> tuple[Sequence, Tensor]:
        """The questionable features, and each node's share of the attention."""
        attended, weights = self.attention(fragments, nodes)
        both = torch.cat([attended.states, self.maximum(fragments, nodes)], -1)
        return fragments.having(attended.states + self.merge(both)), weights
