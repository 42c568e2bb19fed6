"""A linear model over a reply's hashed n-grams and form, with one head a stance."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from detectors.arrays import Floats
from detectors.first_tier.ngrams import NgramModel, ngram_counts
from detectors.replies.features import ReplyFeatures
from detectors.replies.labels import REPLY_STANCES, ReplyStance

_COMMENT = REPLY_STANCES.index("comment")


@dataclass(frozen=True)
class ReplyModel:
    ngrams: NgramModel
    form_weights: Floats
    """[form, stances]"""

    def scores(self, replies: Sequence[ReplyFeatures]) -> Floats:
        """[replies, stances]. A reply that cannot be read is a comment for certain."""
        # Row by row, because a matrix product rounds differently in batches of different sizes.
        form = np.array([np.dot(reply.form, self.form_weights) for reply in replies])
        scores: Floats = self.ngrams.scores(ngram_counts([reply.words for reply in replies])) + form
        scores[[not reply.readable for reply in replies], _COMMENT] = np.inf
        return scores

    def stances(self, replies: Sequence[ReplyFeatures]) -> list[ReplyStance]:
        return [REPLY_STANCES[head] for head in self.scores(replies).argmax(axis=1)] if replies else []

    def save(self, path: Path) -> None:
        tensors = self.ngrams.tensors() | {"form_weights": self.form_weights}
        path.write_bytes(save({name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}))

    @classmethod
    def load(cls, path: Path) -> "ReplyModel":
        tensors = load_file(path)
        return cls(NgramModel.from_tensors(tensors), tensors["form_weights"])
