"""The Cognitive Propagation Score of the fusion paper."""

import re
import string
from typing import NamedTuple

from detectors.text.cleaning import CleanText
from detectors.text.cues import Cues
from detectors.text.lexicon import english

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}\u2010-\u2027]")


class Cps(NamedTuple):
    complexity: float
    """Flesch-Kincaid grade."""
    emotion: float
    """Adjectives."""
    virality: float
    """The mean of absolute sentiment, punctuation marks and characters."""

    @property
    def total(self) -> float:
        return 0.2 * self.complexity + 0.4 * self.emotion + 0.4 * self.virality


def cps_of(text: CleanText, cues: Cues) -> Cps:
    virality = (abs(cues.sentiment) + len(_PUNCTUATION.findall(text.prose)) + len(text.prose)) / 3
    return Cps(cues.reading_grade, english().adjectives(text.words), virality)
