"""Predicts how much engagement a post will get, as a percentile from 0 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log1p
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from detectors.arrays import Array, Floats
from detectors.first_tier.ngrams import NgramModel
from detectors.text.features import TextFeatures

WITH_AUTHOR, TEXT_ONLY = HEADS = (0, 1)
AUTHOR_COLUMNS = 2
_FIRST_PERSON = frozenset(("i", "i'm", "i've", "me", "my"))
_SECOND_PERSON = frozenset(("you", "your", "you're"))


class Audience(NamedTuple):
    followers: int | None = None
    verified: bool = False


def descriptors(posts: Sequence[TextFeatures], audiences: Sequence[Audience]) -> Floats:
    """[posts, columns]: who posts, then what kind of post it is. Form matters here, so links count."""
    rows = []
    for post, audience in zip(posts, audiences, strict=True):
        text, cues = post.text, post.cues
        words = text.words
        rows.append((
            log1p(audience.followers or 0), audience.verified,
            text.is_reply, min(text.links, 2), log1p(text.mentions), text.mentions > 0 and not text.is_reply,
            log1p(text.plain.count("#")), log1p(len(text.plain)), log1p(cues.tokens), log1p(cues.sentence_length),
            log1p(sum([word in _FIRST_PERSON for word in words])),
            log1p(sum([word in _SECOND_PERSON for word in words])), log1p(cues.group_pronouns),
            cues.question_ratio > 0, cues.exclamation_ratio > 0, cues.capital_ratio, cues.reading_grade,
            cues.sentiment, log1p(cues.attribution), ":" in text.plain, "..." in text.plain,
            " - " in text.plain or "|" in text.plain or "via" in words,
        ))  # fmt: skip
    return np.array(rows, dtype=np.float64)


@dataclass(frozen=True)
class Basis:
    """Turns descriptors into linear terms and Gaussian bumps, one set for each head."""

    low: Floats
    high: Floats
    """[columns]: the range seen in training. Values beyond it are clipped, never extrapolated."""
    mean: Floats
    scale: Floats
    """[heads, columns]: the text-only head scales the author's columns by zero."""
    centres: Floats
    """[heads, bumps, columns]"""

    def scaled(self, values: Floats, head: int) -> Floats:
        scaled: Floats = (np.clip(values, self.low, self.high) - self.mean) * self.scale[head]
        return scaled

    def terms(self, values: Floats, head: int) -> Floats:
        """[posts, columns + bumps]"""
        scaled, centres = self.scaled(values, head), self.centres[head]
        distances = (scaled**2).sum(1, keepdims=True) - 2 * scaled @ centres.T + (centres**2).sum(1)
        return np.hstack([scaled, np.exp(-distances)])


@dataclass(frozen=True)
class PropagationModel:
    basis: Basis
    term_weights: Floats
    """[heads, columns + bumps]"""
    ngrams: NgramModel

    def predict(self, posts: Sequence[TextFeatures], counts: csr_array, audiences: Sequence[Audience]) -> Floats:
        values = descriptors(posts, audiences)
        heads = np.array([TEXT_ONLY if audience.followers is None else WITH_AUTHOR for audience in audiences])
        scores = self.ngrams.scores(counts)[np.arange(len(heads)), heads].astype(np.float64)
        for head in HEADS:
            rows = heads == head
            scores[rows] += self.basis.terms(values[rows], head) @ self.term_weights[head]
        return squash(scores)

    def tensors(self) -> dict[str, Array]:
        return {**vars(self.basis), "term_weights": self.term_weights, **self.ngrams.tensors()}

    @classmethod
    def from_tensors(cls, tensors: dict[str, Array]) -> "PropagationModel":
        basis = Basis(**{name: tensors[name] for name in Basis.__dataclass_fields__})
        return cls(basis, tensors["term_weights"], NgramModel.from_tensors(tensors))


def squash(scores: Floats) -> Floats:
    """Keeps a percentile between 0 and 1 by bending the outer tenths, where clipping would make ties."""
    middle = np.clip(scores, 0.1, 0.9)
    squashed: Floats = middle + 0.1 * np.tanh((scores - middle) / 0.1)
    return squashed
