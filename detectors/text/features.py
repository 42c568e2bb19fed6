"""Everything that is computed once from a post's text."""

from dataclasses import dataclass

from detectors.text.cleaning import CleanText, clean
from detectors.text.cps import Cps, cps_of
from detectors.text.cues import Cues, cues_of
from detectors.text.language import ENGLISH, declared_foreign, detected_language


@dataclass(frozen=True, slots=True)
class TextFeatures:
    text: CleanText
    cues: Cues
    cps: Cps
    language: str


def features_of(text: str, declared_language: str | None = None) -> TextFeatures:
    """A declared language other than English is believed. English is checked, because many clients default to it."""
    cleaned = clean(text)
    cues, foreign = cues_of(cleaned), declared_language if declared_foreign(declared_language or ENGLISH) else None
    return TextFeatures(cleaned, cues, cps_of(cleaned, cues), foreign or detected_language(cleaned))
