"""Gives each of the encoder's tokens its word's emotion and its head in the dependency tree."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from detectors.arrays import Array, Floats
from detectors.text.sentiment import emotions

if TYPE_CHECKING:
    from spacy.tokens import Doc

_UNUSED = ("tagger", "attribute_ruler", "lemmatizer", "ner")
Span = tuple[int, int]


class Marks(NamedTuple):
    emotion: Floats
    heads: Array
    """A root points at itself, and the later pieces of a word at its first."""


def unmarked(tokens: int) -> Marks:
    return Marks(np.zeros(tokens, np.float32), np.arange(tokens))


class Marker:
    def __init__(self, lexicon: Mapping[str, float] | None) -> None:
        self._lexicon = emotions() if lexicon is None else lexicon

    def __call__(self, texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> list[Marks]:
        """`spans` are the characters of each text's tokens. What lies beyond them is not parsed."""
        from detectors.text.syntax import spacy_pipeline

        read = (text[: max(end for _, end in own)] for text, own in zip(texts, spans, strict=True))
        parses = spacy_pipeline(tagger_only=False).pipe(read, disable=_UNUSED)
        return [self._marks(parse, own) for parse, own in zip(parses, spans, strict=True)]

    def _marks(self, parse: "Doc", spans: Sequence[Span]) -> Marks:
        marks, starts = unmarked(len(spans)), [word.idx for word in parse]
        words = np.searchsorted(starts, [start for start, _ in spans], side="right") - 1
        pieces = [(place, parse[int(words[place])]) for place, (start, end) in enumerate(spans) if end > start]
        first = {word.i: place for place, word in reversed(pieces)}
        for place, word in pieces:
            marks.emotion[place] = self._lexicon.get(word.lower_, 0.0)
            marks.heads[place] = first.get(word.head.i, place) if first[word.i] == place else first[word.i]
        return marks
