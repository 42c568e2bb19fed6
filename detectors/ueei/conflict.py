"""Hierarchical conflict discovery (section 3.2)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from detectors.ueei.graphs import AggregatorFusion, GraphConvolution
from detectors.ueei.layers import CrossAttention, Sequence


class Parsed(NamedTuple):
    tokens: Sequence
    emotion: Tensor
    heads: Tensor


class Conflict(NamedTuple):
    suspicious: Sequence
    """A row for each token of the title and each viewpoint."""
    content_weights: Tensor
    viewpoint_weights: Tensor


class ConflictDiscovery(nn.Module):
    def __init__(self, size: int, dropout: float, *, graphs: bool) -> None:
        super().__init__()
        self.key_semantics, self.post_reads, self.viewpoints_read = (CrossAttention(size, dropout) for _ in range(3))
        self._graphs = graphs
        if graphs:
            self.post_graph, self.comment_graph = GraphConvolution(size), GraphConvolution(size)
            self.aggregators = AggregatorFusion(size, dropout)

    def forward(self, title: Sequence, content: Parsed, viewpoints: Sequence, comments: Parsed) -> Conflict:
        key_fragments, content_weights = self.key_semantics(title, content.tokens)
        of_post, viewpoint_weights = self.post_reads(key_fragments, viewpoints)
        suspicious = _chained(of_post, self.viewpoints_read(viewpoints, key_fragments)[0])
        if self._graphs:
            nodes = _chained(self.post_graph(*content), self.comment_graph(*comments))
            suspicious, node_weights = self.aggregators(suspicious, nodes)
            content_weights = content_weights + node_weights[:, : content_weights.shape[1]]
        return Conflict(suspicious, content_weights, viewpoint_weights)


def _chained(first: Sequence, second: Sequence) -> Sequence:
    return Sequence(*(torch.cat(parts, 1) for parts in zip(first, second, strict=True)))
