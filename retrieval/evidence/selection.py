"""Picks the sentences that bear on a statement: by rare words in common, by embedding, and last by a cross-encoder."""

import heapq
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cachetools import LRUCache

from detectors.arrays import Floats
from detectors.pretrained.models import PublicModels
from retrieval.evidence.statements import Statement
from retrieval.index.interface import Passage
from retrieval.sentences import sentences_of
from retrieval.terms import terms_of

SENTENCES_SHOWN = 5
# What shared words add to the cosine: for choosing what to read, and in the final order.
_COVERAGE_TO_READ, _COVERAGE_IN_ORDER = 0.4, 0.2
_SIMILARITY_IN_ORDER = 15
_REMEMBERED_SENTENCES = 20_000


class Effort(NamedTuple):
    """How many sentences each model sees, for one statement."""

    embedded: int = 90
    read: int = 20
    least_coverage: float = 0.0


_THOROUGH = Effort()


class Sentence(NamedTuple):
    source: Passage
    text: str
    coverage: float
    """The share of the statement's terms, weighted by rarity, that it or its title has."""
    similarity: float = 0.0
    relevance: float = 0.0

    @property
    def titled(self) -> str:
        """The title says who "she" or "it" is."""
        return f"{self.source.title}: {self.text}"


class Selector:
    def __init__(self, models: PublicModels, effort: Effort = _THOROUGH) -> None:
        self._models, self._effort = models, effort
        self._remembered: LRUCache[bytes, Floats] = LRUCache(_REMEMBERED_SENTENCES)

    def __call__(
        self, statements: Sequence[Statement], found: Sequence[Sequence[Passage]], rarity: Mapping[str, float]
    ) -> list[list[Sentence]]:
        """The best for each statement, in order."""
        pools = [
            _candidates(statement, own, rarity, self._effort) for statement, own in zip(statements, found, strict=True)
        ]
        asked = (statement.text for statement, pool in zip(statements, pools, strict=True) if pool)
        texts = [*asked, *(own.titled for pool in pools for own in pool)]
        vectors = dict(zip(texts, self._models.embed_new(texts, self._remembered), strict=True))
        pools = [
            heapq.nlargest(
                self._effort.read,
                (own._replace(similarity=float(vectors[statement.text] @ vectors[own.titled])) for own in pool),
                key=lambda own: own.similarity + _COVERAGE_TO_READ * own.coverage,
            )
            for statement, pool in zip(statements, pools, strict=True)
        ]
        pairs = [
            (statement.text, own.titled) for statement, pool in zip(statements, pools, strict=True) for own in pool
        ]
        relevance = iter(self._models.relevance(pairs).tolist())
        pools = [[own._replace(relevance=next(relevance)) for own in pool] for pool in pools]
        return [heapq.nlargest(SENTENCES_SHOWN, pool, key=_merit) for pool in pools]


def _merit(sentence: Sentence) -> float:
    return sentence.relevance + _SIMILARITY_IN_ORDER * (sentence.similarity + _COVERAGE_IN_ORDER * sentence.coverage)


def _candidates(
    statement: Statement, passages: Sequence[Passage], rarity: Mapping[str, float], effort: Effort
) -> list[Sentence]:
    known = {term: rarity[term] for term in statement.terms if term in rarity}
    # A term that the index lacks counts as the rarest that it has.
    weights = dict.fromkeys(statement.terms, max(known.values(), default=1.0)) | known
    total, sentences = sum(weights.values()), dict[str, Sentence]()
    for passage in passages:
        for text in sentences_of(passage.text):
            present = set(terms_of(f"{passage.title} {text}"))
            coverage = sum(weight for term, weight in weights.items() if term in present) / total
            sentences.setdefault(text, Sentence(passage, text, coverage))
    near = (own for own in sentences.values() if own.coverage >= effort.least_coverage)
    return heapq.nlargest(effort.embedded, near, key=lambda own: own.coverage)
