"""BM25 over the bank, for a batch of posts at a time."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array

from detectors.arrays import Floats
from retrieval.terms import terms_of

_SATURATION, _LENGTH_NORMALISATION = 1.2, 0.75
# A small bank says nothing of which words are rare, so it is weighed as part of a larger one.
# In its other claims every word is as common as this.
_FEWEST_CLAIMS, _USUAL_SHARE = 10_000, 0.002


class Lexical:
    def __init__(self, texts: Iterable[str]) -> None:
        self._columns: dict[str, int] = {}
        counts = self._counts(
            [[self._columns.setdefault(term, len(self._columns)) for term in terms_of(text)] for text in texts]
        )
        claims, lengths = counts.shape[0], counts.sum(1)
        frequencies = np.bincount(counts.indices, minlength=len(self._columns))
        others = max(0, _FEWEST_CLAIMS - claims)
        rarity = np.log((claims + others) / (frequencies + _USUAL_SHARE * others + 0.5) + 1)
        damping = _SATURATION * (1 + _LENGTH_NORMALISATION * (lengths / max(1, lengths.sum() / max(1, claims)) - 1))
        counts.data *= (
            rarity[counts.indices] * (_SATURATION + 1) / (counts.data + damping.repeat(np.diff(counts.indptr)))
        )
        self.totals: Floats = counts.sum(1)
        """Each claim's score for a post that has all its terms."""
        self._weights = counts.T.tocsr()

    def scores(self, texts: Sequence[str]) -> csr_array:
        """[texts, claims]"""
        known = self._columns
        return (
            self._counts([[known[term] for term in {*terms_of(text)} if term in known] for text in texts])
            @ self._weights
        )

    def _counts(self, rows: list[list[int]]) -> csr_array:
        columns = np.fromiter((column for row in rows for column in row), np.int32)
        starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        counts = csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), len(self._columns)))
        counts.sum_duplicates()
        return counts
