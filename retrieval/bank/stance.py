"""What a post does with a claim. Set phrases decide first: entailment takes quoting for asserting."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from detectors.inference.memory import recall_or_compute
from detectors.pretrained.models import CONTRADICTS, ENTAILS, Pair, PublicModels
from retrieval.bank import phrases
from retrieval.records import Stance
from retrieval.terms import terms_of

_QUOTATION = re.compile(r'"([^" ]+(?: [^" ]+){2,})"')
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014!", "''\"\"--.")
_TRIMMINGS = re.compile(r"^(?:RT\b\W*)+|(?<![\s.!])[\s.!]+$", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_NEGATED = re.compile(rf"(?:{phrases.NEGATION.pattern})(?=([^.,;:?]{{0,60}}))")
_ENTAILED, _CONTRADICTED = 0.85, 0.5
_REMEMBERED_PAIRS = 8192


class Mention(NamedTuple):
    text: str
    claim: str
    around: str = ""
    """In a long post, its opening and the neighbouring passages."""
    presumed: bool = False
    """Other signs say that it asserts the claim, so only a contradiction says otherwise."""


class StanceReader:
    def __init__(self, models: PublicModels) -> None:
        self._models = models
        self._remembered: LRUCache[bytes, list[float]] = LRUCache(_REMEMBERED_PAIRS)

    def __call__(self, mentions: Sequence[Mention]) -> list[Stance]:
        pairs = [(_TRIMMINGS.sub("", own.text), own.claim) for own in mentions]
        evident = [_evident(*map(_plain, (*pair, own.around))) for pair, own in zip(pairs, mentions, strict=True)]
        inferred = self.infer([pair for pair, stance in zip(pairs, evident, strict=True) if stance is None])
        return [
            stance or _inferred(own, inferred[pair]) for own, pair, stance in zip(mentions, pairs, evident, strict=True)
        ]

    def infer(self, pairs: Sequence[Pair]) -> dict[Pair, list[float]]:
        rows = recall_or_compute(self._remembered, pairs, lambda new: np.exp(self._models.entailment(new)).tolist())
        return dict(zip(pairs, rows, strict=True))


def could_assert(mention: Mention) -> bool:
    """Without a model: no set phrase says otherwise, and the two negate the same of the terms that they share."""
    text, claim = (_plain(_TRIMMINGS.sub("", own)) for own in (mention.text, mention.claim))
    if _evident(text, claim, _plain(mention.around)) not in (None, "asserts") or _is_hearsay(text, claim):
        return False
    shared = set(terms_of(text)).intersection(terms_of(claim))
    return bool(_negated(text) & shared) == bool(_negated(claim) & shared)


def _negated(text: str) -> set[str]:
    return {term for scope in _NEGATED.findall(text) for term in terms_of(scope)}


def _inferred(mention: Mention, probabilities: list[float]) -> Stance:
    text, claim = _plain(mention.text), _plain(mention.claim)
    if probabilities[CONTRADICTS] >= _CONTRADICTED:
        # Entailment also sees a contradiction in any other fact about the same subject.
        return "denies" if mention.presumed or phrases.NEGATION.search(f"{text} {claim}") else "related"
    if _is_hearsay(text, claim):
        return "related"
    return "asserts" if mention.presumed or probabilities[ENTAILS] >= _ENTAILED else "related"


def _is_hearsay(text: str, claim: str) -> bool:
    return _says(phrases.HEARSAY, phrases.BELIEVERS.sub("-", text), claim)


def _plain(text: str) -> str:
    return text.translate(_PLAIN_MARKS).lower().rstrip(".")


def _says(pattern: re.Pattern[str], text: str, claim: str) -> bool:
    # A phrase that the claim has too is part of making it.
    return any(phrase not in claim for phrase in pattern.findall(text))


def _by_set_phrase(text: str, claim: str) -> Stance | None:
    return next((stance for stance, pattern in phrases.STANCES.items() if _says(pattern, text, claim)), None)


def _evident(post: str, claim: str, around: str) -> Stance | None:
    post, around = (phrases.BELIEVERS.sub("-", text) for text in (post, around))
    if stance := _by_set_phrase(post, claim):
        return stance
    # An article may state a claim in order to take it apart, but the phrase may also be about something else.
    if _by_set_phrase(around, claim):
        return "related"
    terms = set(terms_of(claim))

    def shared(text: str) -> int:
        return len(terms.intersection(terms_of(text)))

    if any(2 * shared(question) >= shared(post) for question in phrases.YES_OR_NO_QUESTION.findall(post)):
        return "questions"
    if _WORD.findall(post) == _WORD.findall(claim):
        return "questions" if post.endswith("?") else "asserts"
    if '"' not in claim and any(2 * shared(quoted) > shared(post) for quoted in _QUOTATION.findall(post)):
        return "reports"
    return None
