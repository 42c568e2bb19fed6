"""Multi-view coherence inference (section 3.4)."""

import torch
from torch import Tensor, nn

from detectors.attention import hiding, mean_of
from detectors.ueei.layers import CrossAttention, Sequence

# Mutual coherence holds this many numbers for each pair of rows.
_MUTUAL_SIZE = 16


class Coherence(nn.Module):
    """Each view scores every suspicious row against every token of the evidence: [threads, rows, tokens]."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.cause, self.effect, self.condense = (nn.Linear(size, size) for _ in range(3))
        self.of_suspicious, self.of_evidence = nn.Linear(size, _MUTUAL_SIZE), nn.Linear(size, _MUTUAL_SIZE)
        self.agreement, self._scale = nn.Linear(_MUTUAL_SIZE, 1), size**-0.5

    def causal(self, suspicious: Sequence, evidence: Tensor) -> Tensor:
        scores: Tensor = self.cause(suspicious.states) @ self.effect(evidence).mT * self._scale
        return scores

    def mutual(self, suspicious: Sequence, evidence: Tensor) -> Tensor:
        together = self.of_suspicious(suspicious.states)[:, :, None] + self.of_evidence(evidence)[:, None]
        scores: Tensor = self.agreement(together.tanh())[..., 0]
        return scores

    def refined(self, suspicious: Sequence, evidence: Tensor) -> Tensor:
        """One row stands for all."""
        scores: Tensor = self.condense(suspicious.mean()).tanh()[:, None] @ evidence.mT * self._scale
        return scores

    def forward(self, suspicious: Sequence, evidence: Sequence) -> tuple[Sequence, Tensor]:
        """G, the sum of what the three views read, and each token's share of their attention."""
        causal, mutual, refined = (
            (view(suspicious, evidence.states) + hiding(evidence.mask)[:, 0]).softmax(-1)
            for view in (self.causal, self.mutual, self.refined)
        )
        weights = (causal + mutual + refined) / 3
        return suspicious.having(3 * weights @ evidence.states), mean_of(weights, suspicious.mask)


def heuristic_fusion(first: Tensor, second: Tensor) -> Tensor:
    return torch.cat([first, second, first * second, (first - second).abs()], -1)


class SyntheticInference(nn.Module):
    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.false_parts, self.related_evidence = CrossAttention(size, dropout), CrossAttention(size, dropout)
        self.feed_forward = nn.Sequential(nn.Linear(4 * size, size), nn.ReLU(), nn.Linear(size, size))

    def forward(self, coherent: Sequence, suspicious: Sequence, evidence: Sequence) -> Tensor:
        """[threads, size]"""
        # G alone is made of evidence, and would say nothing of a post that has none.
        queries = suspicious.having(suspicious.states + coherent.states / 3)
        false_parts, related = self.false_parts(queries, suspicious)[0], self.related_evidence(coherent, evidence)[0]
        fused = self.feed_forward(heuristic_fusion(false_parts.states, related.states))
        return mean_of(false_parts.states + fused, suspicious.mask)
