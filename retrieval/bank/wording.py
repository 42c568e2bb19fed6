"""A post's text as it is compared with claims."""

import re

from detectors.text.cleaning import clean
from detectors.text.lookalikes import canonical

_NAMES_NO_SUBJECT = re.compile(r"\(@\w+\)|^RT @\w+:?|^(?:@\w+ )+|#\d+$")
_TAG = re.compile(r"(?<![\w/])[#@](\w+)")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])|_")


def wording(text: str) -> str:
    """Hashtags and mentions often name the subject, so they become words."""
    return clean(_TAG.sub(lambda tag: _WORD_BREAK.sub(" ", tag[1]), _NAMES_NO_SUBJECT.sub("", canonical(text)))).prose
