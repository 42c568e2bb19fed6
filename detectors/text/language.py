"""Decides whether a text is English, the one language that the models can judge."""

import pycld2
import regex

from detectors.text.cleaning import CleanText
from detectors.text.lexicon import english

ENGLISH = "en"
UNDETERMINED = "und"
# Tags that platforms use for "unknown", "no language" or "several"; X's own codes begin with q.
_SAYS_NOTHING = regex.compile(r"|und?|zxx|mul|mis|art|q[a-t][a-z]|unknown|null|none|nan|n/a")
_ENGLISH_TAGS = {"en", "eng", "english"}
_NOT_LATIN = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_LETTER = regex.compile(r"\p{L}")
_LETTER_RUN = regex.compile(r"[\p{L}\p{M}']+")
# CLD2 calls some short English posts Danish or Scots, so it is asked only when many words are unfamiliar.
_FAMILIAR_SHARE = 0.8
_SAMPLE_CHARACTERS = 2000


def detected_language(text: CleanText) -> str:
    """An ISO 639 code; `und` for a text that is not English and that CLD2 cannot name."""
    words = [word for word in text.words if word.isalpha() or not word.isascii()]
    if not words or english().known_share(words) >= _FAMILIAR_SHARE:
        return ENGLISH
    # CLD2 refuses unassigned and non-characters, so it gets letters only.
    sample = " ".join(_LETTER_RUN.findall(text.plain[:_SAMPLE_CHARACTERS]))
    if 2 * len(_NOT_LATIN.findall(sample)) > len(_LETTER.findall(sample)):
        code = _best_guess(sample)
        return UNDETERMINED if code in ("un", ENGLISH) else code
    # Names and hashtags are unfamiliar in any language: a guess needs ordinary words behind it.
    ordinary = [word for word in text.plain[:_SAMPLE_CHARACTERS].lower().split() if not word.startswith("#")]
    if len(ordinary) < 3:
        return ENGLISH
    code = _best_guess(sample)
    if code in ("un", "sco", ENGLISH) or code.startswith("xx"):
        return ENGLISH
    spelt_out = _LETTER_RUN.findall(" ".join(ordinary))
    unfamiliar = [word for word in spelt_out if word not in english().adjective_share]
    return code if len(unfamiliar) >= 2 else ENGLISH


def declared_foreign(tag: str) -> bool:
    """Whether a post's own `lang` names a language other than English."""
    primary = tag.strip().lower().replace("_", "-").partition("-")[0]
    return primary not in _ENGLISH_TAGS and not _SAYS_NOTHING.fullmatch(primary)


def _best_guess(letters: str) -> str:
    _, _, languages = pycld2.detect(letters, isPlainText=True, bestEffort=True)
    return str(languages[0][1])
