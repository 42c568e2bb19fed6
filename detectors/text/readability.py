"""Sentence and syllable counts, and the Flesch-Kincaid grade."""

import re
from functools import lru_cache

_SENTENCE_BREAK = re.compile(r"[.!?][\"')]? (?=\W{0,3}\w)")
_VOWEL_GROUP = re.compile(r"[aeiouy]+")
_SILENT_ENDING = re.compile(r"(?:[^aeiouyl]e|[aeiouy]le|[^aeiouytd]ed|[^aeiouyscxzghl]es)$")
_LONGEST_CACHED_WORD = 30


def sentence_count(text: str) -> int:
    return len(_SENTENCE_BREAK.findall(text)) + 1


def flesch_kincaid_grade(words: list[str], sentences: int) -> float:
    if not words:
        return 0.0
    total = sum([syllables(word[:_LONGEST_CACHED_WORD]) for word in words])
    return 0.39 * len(words) / sentences + 11.8 * total / len(words) - 15.59


@lru_cache(maxsize=1 << 16)
def syllables(word: str) -> int:
    """Groups of vowels, less a silent ending."""
    return max(1, len(_VOWEL_GROUP.findall(word)) - bool(_SILENT_ENDING.search(word)))
