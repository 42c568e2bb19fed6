"""The first tier's classifier: several linear n-gram models, mixed by one small hidden layer.

Corpora disagree about what a word implies, and one linear model over all of them serves none well. So each corpus has a
head that judges its posts and a head that recognises them, and the hidden layer learns whom to trust.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from detectors.arrays import Array, Floats
from detectors.first_tier.ngrams import NgramModel

_LAYERS = ("hidden_weights", "hidden_bias", "output_weights", "output_bias")


@dataclass(frozen=True)
class Screen:
    ngrams: NgramModel
    hidden_weights: Floats
    """[heads, units]"""
    hidden_bias: Floats
    output_weights: Floats
    """[units]"""
    output_bias: Floats

    def logits(self, counts: csr_array) -> Floats:
        """[texts]"""
        return self.mix(self.ngrams.scores(counts))

    def mix(self, head_scores: Floats) -> Floats:
        logits: Floats = np.maximum(self._hidden(head_scores), 0) @ self.output_weights + self.output_bias
        return logits

    def word_effects(self, texts: Sequence[list[str]], counts: csr_array) -> list[dict[str, float]]:
        """What each word adds to its text's logit, with the hidden units that are active held fixed."""
        active = self._hidden(self.ngrams.scores(counts)) > 0
        return self.ngrams.word_effects(texts, counts, (active * self.output_weights) @ self.hidden_weights.T)

    def _hidden(self, head_scores: Floats) -> Floats:
        hidden: Floats = head_scores @ self.hidden_weights + self.hidden_bias
        return hidden

    def tensors(self) -> dict[str, Array]:
        return self.ngrams.tensors() | {name: getattr(self, name) for name in _LAYERS}

    @classmethod
    def from_tensors(cls, tensors: dict[str, Array]) -> "Screen":
        return cls(NgramModel.from_tensors(tensors), *(tensors[name] for name in _LAYERS))
