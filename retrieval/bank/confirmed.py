"""Finds paraphrases of the posts that reviewers have confirmed as false.

A whole post says much beside its claim, and so is seldom entailed by a paraphrase. It is enough that a post is like it
and entails the closest of its sentences.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from detectors.pretrained.models import ENTAILS
from retrieval.bank.matcher import Bank, Piece
from retrieval.bank.stance import Mention, StanceReader, could_assert
from retrieval.records import FactCheck, Match
from retrieval.sentences import sentences_of
from retrieval.sketches import NEAR_COPY, Sketch, Sketcher
from retrieval.terms import terms_of

_ALIKE, _ENTAILED = 0.42, 0.6
# With fewer terms, as in "They lied", a text says too little to know again.
_FEWEST_TERMS = 3
_CLAIMS_COMPARED = 5


class _Candidate(NamedTuple):
    likeness: float
    check: FactCheck
    piece: Piece


class ConfirmedPosts:
    def __init__(self, checks: Sequence[FactCheck], sketcher: Sketcher, stances: StanceReader) -> None:
        telling = [check for check in checks if len(set(terms_of(check.claim))) >= _FEWEST_TERMS]
        self._bank, self._sketcher, self._stances = Bank(telling), sketcher, stances
        self._sketches = [Sketch.of([own]) for own in sketcher([check.claim for check in telling])]
        self._meanings = np.array([sketch.meaning for sketch in self._sketches])

    def telling(self, texts: Sequence[str], suspect: Sequence[bool]) -> list[list[Match]]:
        """At most one for each post, and only one that it asserts: likeness to a post is no ground for clearing it."""
        matches: list[list[Match]] = [[] for _ in texts]
        pieces = self._bank.select(texts, [False] * len(texts)) if self._sketches else []
        candidates = list(filter(None, map(self._nearest, pieces, self._sketcher([own.text for own in pieces]))))
        # A post that is flagged already is not worth reading: it will join the narrative by its likeness.
        read = [own for own in candidates if own.likeness < NEAR_COPY and not suspect[own.piece.post]]
        for likeness, check, piece in [
            *self._entailed(read),
            *(own for own in candidates if own.likeness >= NEAR_COPY),
        ]:
            # Its words are a post's, which must not spread into scores and alerts, out of a delete's reach.
            unquoted = check.model_copy(update={"claim": f"The claim of {check.alert_id}"})
            matches[piece.post] = [Match(**vars(unquoted), score=round(likeness, 3), confident=True, stance="asserts")]
        return matches

    def _nearest(self, piece: Piece, packed: str) -> _Candidate | None:
        sketch = Sketch.of([packed])
        nearest = np.argsort(-(self._meanings @ sketch.meaning), kind="stable")[:_CLAIMS_COMPARED].tolist()
        likeness, place = max((sketch.likeness(self._sketches[own]), own) for own in nearest)
        check = self._bank.checks[place]
        alike = likeness >= _ALIKE and could_assert(Mention(piece.text, check.claim, piece.around))
        return _Candidate(likeness, check, piece) if alike else None

    def _entailed(self, candidates: Sequence[_Candidate]) -> list[_Candidate]:
        asked = [
            (own, (own.piece.text, sentence))
            for own in candidates
            if (sentence := _closest_sentence(own.check.claim, own.piece.text))
        ]
        probabilities = self._stances.infer([pair for _, pair in asked])
        return [own for own, pair in asked if probabilities[pair][ENTAILS] >= _ENTAILED]


def _closest_sentence(text: str, other: str) -> str | None:
    terms = set(terms_of(other))
    shared, sentence = max(
        ((len(terms.intersection(terms_of(own))), own) for own in sentences_of(text)), default=(0, "")
    )
    return sentence if shared >= _FEWEST_TERMS else None
