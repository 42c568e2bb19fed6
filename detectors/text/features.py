"""Everything that is computed once from a post's text."""

from dataclasses import dataclass, replace
from functools import lru_cache

from detectors.text.cleaning import CleanText, clean
from detectors.text.cps import Cps, cps_of
from detectors.text.cues import Cues, cues_of
from detectors.text.language import declared_foreign, detected_language

# Together these bound the cache at about 60 MB.
_CACHED_TEXTS = 4096
_LONGEST_CACHED_TEXT = 1000


@dataclass(frozen=True, slots=True)
class TextFeatures:
    text: CleanText
    cues: Cues
    cps: Cps
    language: str


def features_of(text: str, declared_language: str | None = None) -> TextFeatures:
    """A declared language other than English is believed. English is checked, because many clients default to it."""
    features = _remembered(text) if len(text) <= _LONGEST_CACHED_TEXT else _computed(text)
    if declared_language and declared_foreign(declared_language):
        return replace(features, language=declared_language)
    return features


def _computed(raw: str) -> TextFeatures:
    text = clean(raw)
    cues = cues_of(text)
    return TextFeatures(text, cues, cps_of(text, cues), detected_language(text))


_remembered = lru_cache(maxsize=_CACHED_TEXTS)(_computed)
