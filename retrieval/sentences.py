"""Splits English prose into sentences, and into passages of a few."""

import textwrap

import sentencex
from more_itertools import constrained_batches

_LONGEST_SENTENCE, _PASSAGE_CHARACTERS = 1000, 600


def sentences_of(text: str) -> list[str]:
    found = (sentence.strip() for line in text.splitlines() for sentence in sentencex.segment("en", line))
    return [
        part
        for sentence in filter(None, found)
        for part in ([sentence] if len(sentence) <= _LONGEST_SENTENCE else textwrap.wrap(sentence, _LONGEST_SENTENCE))
    ]


def passages_of(paragraph: str) -> list[str]:
    if len(paragraph) <= _PASSAGE_CHARACTERS:
        return [paragraph]
    return list(map(" ".join, constrained_batches(sentences_of(paragraph), _PASSAGE_CHARACTERS, strict=False)))
