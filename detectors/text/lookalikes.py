"""Undoes the Unicode tricks that change a text's code points but not what a person reads."""

import re
import string
import unicodedata
from functools import cache

import regex
from confusable_homoglyphs.confusables import confusables_data

# Zero-width and direction marks, fillers, controls, lone surrogates and the blank Braille cell.
_INVISIBLE = regex.compile(r"[[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}\p{Cs}\u2800]--\s]", regex.V1)
# Strike-through, underline and piled marks. Accents of real words are composed before this runs.
_DECORATION = regex.compile(
    r"[\p{Block=Combining_Diacritical_Marks}\u0488\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff]"
)
# Unicode's stream-safe format allows 30 marks in a row; normalising longer runs is quadratic.
_MARK_PILE = regex.compile(r"(\p{M}{30})\p{M}+")
_FOREIGN_LETTER = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_LETTER = regex.compile(r"\p{L}")
_STYLED_NAME = re.compile(
    r"(?:LATIN LETTER SMALL (?P<lower>CAPITAL)|PARENTHESIZED LATIN (?P<small>SMALL|CAPITAL) LETTER"
    r"|NEGATIVE (?:CIRCLED|SQUARED) LATIN CAPITAL LETTER) (?P<letter>[A-Z])"
)
_STYLED_BLOCKS = (
    range(0x250, 0x2B0),
    range(0x1D00, 0x1D80),
    range(0x249C, 0x24B6),
    range(0xA730, 0xA7B0),
    range(0x1F110, 0x1F18A),
)
# Small-capital generators have no true Q and borrow this letter.
_BORROWED_SMALL_CAPITALS = {ord("\u01eb"): "q"}
# A text is really in another script when this share of its letters has no Latin twin.
_FOREIGN_SHARE = 0.2


def canonical(text: str) -> str:
    """The text with invisible characters dropped, and styled or look-alike letters made plain."""
    if text.isascii() and text.isprintable():
        return text
    text = _MARK_PILE.sub(r"\1", _INVISIBLE.sub("", text))
    text = _DECORATION.sub("", unicodedata.normalize("NFKC", text.translate(_styled_letters())))
    folded = text.translate(_latin_twins())
    if folded != text and len(_FOREIGN_LETTER.findall(folded)) > _FOREIGN_SHARE * len(_LETTER.findall(folded)):
        return text
    return folded


@cache
def _styled_letters() -> dict[int, str]:
    """The styled alphabets that NFKC leaves alone or spells with brackets."""
    table = dict(_BORROWED_SMALL_CAPITALS)
    for block in _STYLED_BLOCKS:
        for point in block:
            if found := _STYLED_NAME.fullmatch(unicodedata.name(chr(point), "")):
                is_lower = found["lower"] or found["small"] == "SMALL"
                table[point] = found["letter"].lower() if is_lower else found["letter"]
    # NFKC would turn the lunate sigmas, which look like c and C, into ordinary sigmas, which do not.
    return table | {0x3F2: "c", 0x3F9: "C"}


@cache
def _latin_twins() -> dict[int, str]:
    """Letters that Unicode's confusables list pairs with an ASCII letter or a small capital."""
    table: dict[int, str] = {}
    for plain, letter in [
        *zip(string.ascii_letters, string.ascii_letters, strict=True),
        *((chr(point), letter) for point, letter in _styled_letters().items()),
    ]:
        for twin in confusables_data.get(plain, []):
            glyph = twin["c"].strip("\u200e")
            if len(glyph) == 1 and glyph.isalpha() and not glyph.isascii():
                # The list files every upright stroke under "l", capitals too.
                table.setdefault(ord(glyph), "I" if letter == "l" and glyph.isupper() else letter)
    return table | {ord("\u043a"): "k", ord("\u03ba"): "k", ord("\u043c"): "m"}
