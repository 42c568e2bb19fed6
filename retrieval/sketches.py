"""A few hundred bytes that stand for what a text claims: its meaning, and hashes of its rarest terms."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from heapq import nlargest
from typing import NamedTuple
from zlib import crc32

import numpy as np
from cachetools import LRUCache

from detectors.arrays import Array, Floats
from detectors.pretrained.models import EMBEDDING_SIZE, PublicModels
from detectors.text.cleaning import clean
from retrieval.terms import terms_of

# A unit vector is stored in whole numbers, so that products are exact and the same in any batch.
_SCALE = 255
_MOST_TERMS, _MOST_WORDS = 40, 200
_TERM = np.dtype([("hash", "<u4"), ("weight", "u1")])
_MEANING_SHARE = 0.4
NEAR_COPY = 0.85
# Embedding only the first words that carry meaning groups about as well as the whole text, for a third of the time.
_GIST_WORDS = 12
_REMEMBERED_MEANINGS = 16_384


class Sketch(NamedTuple):
    meaning: Floats
    terms: Array
    """In order, each once."""
    weights: Floats

    @classmethod
    def of(cls, packed: Sequence[str]) -> "Sketch":
        """The mean of several, whose likeness to another is the mean of theirs."""
        raw = [b64decode(own) for own in packed]
        meanings = np.frombuffer(b"".join(own[:EMBEDDING_SIZE] for own in raw), np.int8).reshape(len(raw), -1)
        listed = np.frombuffer(b"".join(own[EMBEDDING_SIZE:] for own in raw), _TERM)
        terms, places = np.unique(listed["hash"], return_inverse=True)
        weights = np.bincount(places, listed["weight"]) / len(raw)
        return cls(meanings.mean(0).round().astype(np.float32), terms, weights.astype(np.float32))

    def likeness(self, other: "Sketch") -> float:
        """About 1 for copies and 0 for strangers."""
        shared = 0.0
        if len(other.terms):
            places = other.terms[:-1].searchsorted(self.terms)
            shared = float((other.terms[places] == self.terms) * self.weights @ other.weights[places])
        return (_MEANING_SHARE * float(self.meaning @ other.meaning) + (1 - _MEANING_SHARE) * shared) / _SCALE**2


class Sketcher:
    def __init__(self, models: PublicModels, rarity: Callable[[str], float]) -> None:
        self._models, self._rarity = models, rarity
        self._remembered: LRUCache[bytes, Floats] = LRUCache(_REMEMBERED_MEANINGS)

    def __call__(self, texts: Sequence[str]) -> list[str]:
        """Packed, for `Sketch.of`."""
        worded = [[word for word in dict.fromkeys(clean(text).words[:_MOST_WORDS]) if terms_of(word)] for text in texts]
        gists = [" ".join(words[:_GIST_WORDS]) for words in worded]
        meanings = self._models.embed_new(gists, self._remembered)
        return [pack(meaning, words, self._rarity) for meaning, words in zip(meanings, worded, strict=True)]


def pack(meaning: Floats, words: Sequence[str], rarity: Callable[[str], float]) -> str:
    weights = {crc32(term.encode()): rarity(word) for word in words for term in terms_of(word)}
    rarest = nlargest(_MOST_TERMS, weights, key=weights.__getitem__)
    length = sum(weights[term] ** 2 for term in rarest) ** 0.5
    terms = np.array([(term, round(_SCALE * weights[term] / length)) for term in rarest], _TERM)
    return b64encode((_SCALE * meaning).round().clip(-127, 127).astype(np.int8).tobytes() + terms.tobytes()).decode()
