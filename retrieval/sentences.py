"""Splits English prose into sentences."""

import textwrap

import sentencex

_LONGEST_SENTENCE = 1000


def sentences_of(text: str) -> list[str]:
    sentences = []
    for line in text.splitlines():
        for sentence in filter(None, map(str.strip, sentencex.segment("en", line))):
            sentences += (
                [sentence] if len(sentence) <= _LONGEST_SENTENCE else textwrap.wrap(sentence, _LONGEST_SENTENCE)
            )
    return sentences
