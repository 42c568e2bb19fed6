"""Hashed word and character n-grams, and linear models over them.

Hashing keeps the weights a fixed size, and keeps corpus text out of them.
"""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from detectors.arrays import Array, Floats

_WORD_BUCKETS = 1 << 18
_CHARACTER_BUCKETS = 1 << 17
BUCKETS = _WORD_BUCKETS + _CHARACTER_BUCKETS
_CHARACTER_SIZES = (3, 4, 5)
_LONGEST_WORD = 30
# The size of a number says more than its digits.
_DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)


@lru_cache(maxsize=1 << 17)
def _hashed(word: str) -> tuple[int, bytes]:
    """A word's hash, and its packed buckets: its own, then those of its character n-grams."""
    padded = f"<{word.translate(_DIGITS_TO_ZERO)}>".encode()
    grams = (padded[start : start + size] for size in _CHARACTER_SIZES for start in range(len(padded) - size + 1))
    whole = crc32(padded)
    buckets = [whole % _WORD_BUCKETS, *(_WORD_BUCKETS + crc32(gram) % _CHARACTER_BUCKETS for gram in grams)]
    return whole, array("i", buckets).tobytes()


def _buckets(words: list[str]) -> list[bytes]:
    """Packed buckets of each word, then of all pairs of neighbours."""
    hashed = [_hashed(word[:_LONGEST_WORD]) for word in words]
    pairs = [(left[0] * 40503 + (right[0] >> 7)) % _WORD_BUCKETS for left, right in pairwise(hashed)]
    return [*(own for _, own in hashed), array("i", pairs).tobytes()]


def ngram_counts(texts: Sequence[list[str]]) -> csr_array:
    """Log-scaled counts: [texts, BUCKETS]."""
    rows = [b"".join(_buckets(words)) for words in texts]
    indices = np.frombuffer(b"".join(rows), dtype=np.int32).copy()
    starts = np.cumsum([0, *(len(row) // indices.itemsize for row in rows)], dtype=np.int32)
    counts = csr_array((np.ones(len(indices), dtype=np.float32), indices, starts), shape=(len(rows), BUCKETS))
    counts.sum_duplicates()
    counts.data = 1 + np.log(counts.data)
    return counts


def inverse_document_frequency(counts: csr_array) -> Floats:
    frequency = np.bincount(counts.indices, minlength=BUCKETS)
    idf: Floats = (1 + np.log((1 + counts.shape[0]) / (1 + frequency))).astype(np.float16).astype(np.float32)
    return idf


def tf_idf(counts: csr_array, idf: Floats) -> csr_array:
    """Weighted counts, with the word half and the character half of each row scaled to unit length."""
    values = counts.data * idf[counts.indices]
    half = 2 * np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr)) + (counts.indices >= _WORD_BUCKETS)
    values /= np.sqrt(np.bincount(half, weights=values * values))[half]
    return csr_array((values, counts.indices, counts.indptr), shape=counts.shape)


@dataclass(frozen=True)
class NgramModel:
    idf: Floats
    """[BUCKETS]"""
    weights: Floats
    """[BUCKETS, heads]"""
    bias: Floats
    """[heads]"""

    def scores(self, counts: csr_array) -> Floats:
        """[texts, heads]"""
        scores: Floats = tf_idf(counts, self.idf) @ self.weights + self.bias
        return scores

    def rarity(self, word: str) -> float:
        return float(self.idf[_hashed(word[:_LONGEST_WORD])[0] % _WORD_BUCKETS])

    def word_effects(self, texts: Sequence[list[str]], counts: csr_array, head_mix: Floats) -> list[dict[str, float]]:
        """What each word adds to its text's scores, mixed by [texts, heads]. Words share the n-grams that they hold."""
        vectors = tf_idf(counts, self.idf)
        effects = []
        for words, mix, (start, end) in zip(texts, head_mix, pairwise(vectors.indptr), strict=True):
            buckets = vectors.indices[start:end]
            effects.append(_shared_out(words, buckets, vectors.data[start:end] * (self.weights[buckets] @ mix)))
        return effects

    def tensors(self) -> dict[str, Array]:
        return {"idf": self.idf.astype(np.float16), "weights": self.weights.astype(np.float16), "bias": self.bias}

    @classmethod
    def from_tensors(cls, tensors: dict[str, Array]) -> "NgramModel":
        return cls(*(np.ascontiguousarray(tensors[name], dtype=np.float32) for name in ("idf", "weights", "bias")))


def _shared_out(words: list[str], buckets: Array, parts: Floats) -> dict[str, float]:
    packed = _buckets(words)
    places = np.searchsorted(buckets, np.frombuffer(b"".join(packed), dtype=np.int32))
    shares = (parts / np.bincount(places, minlength=len(buckets)))[places]
    owners = np.repeat(np.arange(len(words)), [len(own) // 4 for own in packed[:-1]])
    effects = np.bincount(owners, weights=shares[: len(owners)], minlength=len(words)).astype(float)
    pair_halves = shares[len(owners) :] / 2
    effects[:-1] += pair_halves
    effects[1:] += pair_halves
    totals = dict.fromkeys(words, 0.0)
    for word, effect in zip(words, effects.tolist(), strict=True):
        totals[word] += effect
    return totals
