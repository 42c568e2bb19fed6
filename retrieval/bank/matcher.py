"""Finds the fact-checks that a post is about: by words, then by meaning, then by reading the two together."""

from collections.abc import Collection, Sequence
from math import log
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from detectors.arrays import Array, Floats
from detectors.pretrained.models import PublicModels
from retrieval.bank.lexical import Lexical
from retrieval.bank.stance import Mention, StanceReader
from retrieval.bank.wording import wording
from retrieval.records import FactCheck, Match, Stance
from retrieval.sentences import passages_of
from retrieval.terms import share_of_terms, terms_of

# A score is the cosine of the embeddings plus these multiples of BM25 and of the cross-encoder's logit.
_BM25_WEIGHT, _RELEVANCE_WEIGHT = 0.008, 0.025
_LEAST_RELEVANCE = -11.0
_CONFIDENT = 0.91
# The cross-encoder reads the claims within this of both the best and the bank's `near`.
_READING_MARGIN = 0.15
# The stream needs only those that reading can lift to `near`, which it all but never does from further below.
_STREAM_MARGIN = 0.05
# A post also passes the gate with this share of a short claim's weight.
_GATE_SHARE = 0.45
_SHOWN = 5
_SAME_WORDS = 1 / 3
_MOST_STANCES, _STANCE_MARGIN = 3, 0.05
_PIECES_A_POST, _PIECES_A_PRODUCT = 3, 64
_FEWEST_TERMS = 2


def bank_text(check: FactCheck) -> str:
    return f"{check.claim} {check.title or ''}".strip()


class Piece(NamedTuple):
    """A short post, or a few sentences of a long one."""

    post: int
    text: str
    around: str


class Bank:
    def __init__(self, checks: Sequence[FactCheck]) -> None:
        self.checks, self.lexical = checks, Lexical(map(bank_text, checks))
        # The best chance likeness grows with the bank, and the work that it would cause with it.
        size = log(max(1, len(checks)))
        self.gate = max(5.0, 2 * size)
        """In the stream, a post is embedded from this BM25 score."""
        self.near = min(max(0.5, 0.35 + 0.045 * size), 0.72)
        """From this score a post's stance is read, and one that entails the claim is a confident match."""

    def resemble(self, texts: Sequence[str], claim_ids: Collection[str]) -> list[bool]:
        """Whether each post shares enough words with one of these claims to be matched in the stream."""
        pieces, among = _pieces(texts), np.array([check.claim_id in claim_ids for check in self.checks], dtype=bool)
        likeness = self._likeness(pieces, among)
        alike = {piece.post for piece, own in zip(pieces, likeness, strict=True) if own >= 1}
        return [post in alike for post in range(len(texts))]

    def select(self, texts: Sequence[str], regardless: Sequence[bool]) -> list[Piece]:
        """The pieces worth embedding."""
        pieces, chosen = _pieces(texts), [list[Piece]() for _ in texts]
        likeness = self._likeness(pieces)
        for index in np.argsort(-likeness, kind="stable"):
            own = chosen[pieces[index].post]
            if len(own) < _PIECES_A_POST and (likeness[index] >= 1 or (regardless[pieces[index].post] and not own)):
                own.append(pieces[index])
        return [piece for own in chosen for piece in own]

    def _likeness(self, pieces: Sequence[Piece], among: Array | None = None) -> Floats:
        """From 1, a piece passes the gate."""
        if not (pieces and self.checks):
            return np.zeros(len(pieces))
        scores: csr_array = self.lexical.scores([piece.text for piece in pieces])
        needed = np.minimum(self.gate, _GATE_SHARE * self.lexical.totals[scores.indices])
        scores.data *= (1 if among is None else among[scores.indices]) / needed
        return np.asarray(scores.max(1).toarray())


class _Candidate(NamedTuple):
    score: float
    claim: int
    piece: Piece


class Matcher:
    def __init__(self, bank: Bank, vectors: Floats, models: PublicModels) -> None:
        self._bank, self._vectors, self._models = bank, vectors, models
        self._stances = StanceReader(models)

    def nearest(self, texts: Sequence[str]) -> list[list[Match]]:
        """The best five for each post that has words, however poor."""
        return self._matches(self._bank.select(texts, [True] * len(texts)), [False] * len(texts), _READING_MARGIN)

    def telling(self, texts: Sequence[str], suspect: Sequence[bool]) -> list[list[Match]]:
        """For the stream: the matches that bear on a post's score. A suspect post is embedded whatever its words."""
        matches = self._matches(self._bank.select(texts, suspect), suspect, _STREAM_MARGIN)
        return [
            [match for match in own if match.confident or (suspected and match.stance not in (None, "related"))]
            for own, suspected in zip(matches, suspect, strict=True)
        ]

    def _matches(self, pieces: Sequence[Piece], suspect: Sequence[bool], margin: float) -> list[list[Match]]:
        best: list[dict[int, _Candidate]] = [{} for _ in suspect]
        for candidate in sorted(self._candidates(pieces, margin), key=lambda own: -own.score):
            if len(own := best[candidate.piece.post]) < _SHOWN:
                own.setdefault(candidate.claim, candidate)
        near = [candidate for own in best for candidate in self._near(list(own.values()))]
        mentions = [self._mention(own, suspect=suspect[own.piece.post]) for own in near]
        stances = dict(zip(near, self._stances(mentions), strict=True))
        return [[self._match(candidate, stances.get(candidate)) for candidate in own.values()] for own in best]

    def _near(self, ranked: list[_Candidate]) -> list[_Candidate]:
        """Those whose stance is read: the confident, the best, and the same claims from other fact-checkers."""
        least = min(_CONFIDENT, max(self._bank.near, ranked[0].score - _STANCE_MARGIN)) if ranked else 0
        claims = {self._claim(own) for own in ranked[:_MOST_STANCES] if own.score >= least and self._says_enough(own)}
        return [own for own in ranked if self._claim(own) in claims]

    def _claim(self, candidate: _Candidate) -> str:
        return self._bank.checks[candidate.claim].claim

    def _mention(self, candidate: _Candidate, *, suspect: bool) -> Mention:
        both_agree = suspect and candidate.score >= _CONFIDENT
        return Mention(candidate.piece.text, self._claim(candidate), candidate.piece.around, presumed=both_agree)

    def _match(self, candidate: _Candidate, stance: Stance | None) -> Match:
        confident = stance == "asserts" or (stance is not None and candidate.score >= _CONFIDENT)
        if stance and not confident and share_of_terms(self._claim(candidate), candidate.piece.text) < _SAME_WORDS:
            # Whatever it denies or reports may be another claim on the same subject.
            stance = "related"
        check = self._bank.checks[candidate.claim]
        return Match(**vars(check), score=round(candidate.score, 3), confident=confident, stance=stance)

    def _says_enough(self, candidate: _Candidate) -> bool:
        texts = (candidate.piece.text, self._claim(candidate))
        return all(len(terms_of(text)) >= _FEWEST_TERMS for text in texts)

    def _candidates(self, pieces: Sequence[Piece], margin: float) -> list[_Candidate]:
        vectors, candidates, worth_reading = self._models.embed([own.text for own in pieces]), list[_Candidate](), []
        for start in range(0, len(pieces), _PIECES_A_PRODUCT):
            rows = slice(start, start + _PIECES_A_PRODUCT)
            lexical = self._bank.lexical.scores([piece.text for piece in pieces[rows]]).toarray()
            for piece, scores in zip(
                pieces[rows], vectors[rows] @ self._vectors.T + _BM25_WEIGHT * lexical, strict=True
            ):
                claims = _highest(scores)
                least = max(self._bank.near - margin, scores[claims[0]] - _READING_MARGIN)
                for claim in claims:
                    if scores[claim] >= least:
                        worth_reading.append(len(candidates))
                    candidates.append(_Candidate(float(scores[claim]), claim, piece))
        relevance = np.full(len(candidates), _LEAST_RELEVANCE)
        read = [candidates[index] for index in worth_reading]
        relevance[worth_reading] = self._models.relevance(
            [(own.piece.text, bank_text(self._bank.checks[own.claim])) for own in read]
        )
        return [
            own._replace(score=own.score + _RELEVANCE_WEIGHT * logit)
            for own, logit in zip(candidates, relevance.tolist(), strict=True)
        ]


def _pieces(texts: Sequence[str]) -> list[Piece]:
    pieces = []
    for post, whole in enumerate(texts):
        parts = list(filter(None, passages_of(wording(whole))))
        for place, text in enumerate(parts):
            around = (own for own in sorted({0, place - 1, place + 1} - {place}) if 0 <= own < len(parts))
            pieces.append(Piece(post, text, " ".join(parts[own] for own in around)))
    return pieces


def _highest(scores: Floats) -> list[int]:
    """Best first, and equals in the bank's order."""
    count = min(_SHOWN, len(scores))
    claims = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return list(claims[np.argsort(-scores[claims], kind="stable")][:count].tolist())
