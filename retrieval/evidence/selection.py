"""Picks the sentences that bear on a statement: by rare words in common, by embedding, and last by a cross-encoder."""

import heapq
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cachetools import LRUCache

from detectors.arrays import Floats
from detectors.inference.memory import recall_or_compute
from detectors.pretrained.models import PublicModels
from retrieval.evidence.statements import Statement
from retrieval.index.interface import Passage
from retrieval.sentences import sentences_of
from retrieval.terms import terms_of

SENTENCES_SHOWN = 5
_EMBEDDED, _READ = 90, 20
# What shared words add to the cosine: for choosing what to read, and in the final order.
_COVERAGE_TO_READ, _COVERAGE_IN_ORDER = 0.4, 0.2
_SIMILARITY_IN_ORDER = 15
_REMEMBERED_SENTENCES = 20_000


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
    def __init__(self, models: PublicModels) -> None:
        self._models = models
        self._remembered: LRUCache[bytes, Floats] = LRUCache(_REMEMBERED_SENTENCES)

    def __call__(
        self, statements: Sequence[Statement], found: Sequence[Sequence[Passage]], rarity: Mapping[str, float]
    ) -> list[list[Sentence]]:
        """The best for each statement, in order."""
        pools = [_candidates(statement, own, rarity) for statement, own in zip(statements, found, strict=True)]
        vectors = self._embed([*(own.text for own in statements), *(own.titled for pool in pools for own in pool)])
        pools = [
            heapq.nlargest(
                _READ,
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

    def _embed(self, texts: Sequence[str]) -> dict[str, Floats]:
        # A copy, or each row would keep its whole batch alive.
        rows = recall_or_compute(self._remembered, texts, lambda new: (row.copy() for row in self._models.embed(new)))
        return dict(zip(texts, rows, strict=True))


def _merit(sentence: Sentence) -> float:
    return sentence.relevance + _SIMILARITY_IN_ORDER * (sentence.similarity + _COVERAGE_IN_ORDER * sentence.coverage)


def _candidates(statement: Statement, passages: Sequence[Passage], rarity: Mapping[str, float]) -> list[Sentence]:
    known = {term: rarity[term] for term in statement.terms if term in rarity}
    # A term that the index lacks counts as the rarest that it has.
    weights = dict.fromkeys(statement.terms, max(known.values(), default=1.0)) | known
    total, sentences = sum(weights.values()), dict[str, Sentence]()
    for passage in passages:
        for text in sentences_of(passage.text):
            present = set(terms_of(f"{passage.title} {text}"))
            coverage = sum(weight for term, weight in weights.items() if term in present) / total
            sentences.setdefault(text, Sentence(passage, text, coverage))
    return heapq.nlargest(_EMBEDDED, sentences.values(), key=lambda own: own.coverage)
