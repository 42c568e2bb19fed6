"""The attention blocks that UEEI's layers are made of."""

from typing import NamedTuple

from torch import Tensor, nn

from detectors.attention import Attention, hiding, mean_of

_HEADS = 6


class Sequence(NamedTuple):
    states: Tensor
    """[threads, rows, size]"""
    mask: Tensor
    """[threads, rows]"""

    def mean(self) -> Tensor:
        return mean_of(self.states, self.mask)

    def having(self, states: Tensor) -> "Sequence":
        return Sequence(states, self.mask)


class CrossAttention(nn.Module):
    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.attention = Attention(nn.Linear(size, size), nn.Linear(size, size), nn.Linear(size, size), _HEADS)
        self.output, self.norm = nn.Sequential(nn.Linear(size, size), nn.Dropout(dropout)), nn.LayerNorm(size)

    def forward(self, queries: Sequence, keys: Sequence) -> tuple[Sequence, Tensor]:
        """The queries with what they read, and each key's share of the attention: [threads, keys]."""
        read, weights = self.attention(queries.states, keys.states, hiding(keys.mask))
        return queries.having(self.norm(queries.states + self.output(read))), mean_of(weights.mean(1), queries.mask)


class InputEncoding(nn.Module):
    """Section 3.1: self-attention over the frozen encoder's states."""

    def __init__(self, encoder_size: int, size: int, blocks: int, dropout: float) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Linear(encoder_size, size), nn.LayerNorm(size), nn.Dropout(dropout))
        self.blocks = nn.ModuleList(CrossAttention(size, dropout) for _ in range(blocks))

    def forward(self, states: Tensor, mask: Tensor) -> Sequence:
        sequence = Sequence(self.project(states), mask)
        for block in self.blocks:
            sequence, _ = block(sequence, sequence)
        return sequence
