"""Fact-checkers' free-text ratings, as one of a few. Only whole phrases count: "not false" must never flag."""

import re
import unicodedata

import regex

from retrieval.records import Rating

_PHRASES: dict[Rating, str] = {
    "false": """false, mostly false, fake, fake news, incorrect, inaccurate, wrong, untrue, not true, hoax, scam, myth,
        fabricated, fabricated content, fabrication, debunked, refuted, pants on fire, pants fire, four pinocchios,
        altered, altered photo, altered image, altered video, manipulated, doctored, ai generated, deepfake,
        misattributed, faux, falso, falsa, falsch, onwaar, fałsz, salah, hoaks,
        خطأ, خاطئ, زائف, كاذب, خبر كاذب, غير صحيح, مفبرك, مزيف, مش حقيقي, معدل, فيديو معدل, صورة معدلة""",
    "misleading": """misleading, partly false, partially false, miscaptioned, false context, out of context,
        distorts the facts, distorted, cherry picks, exaggerates, exaggerated, barely true, three pinocchios,
        trompeur, engañoso, enganoso, irreführend, fuorviante, مضلل, تضليل, زائف جزئيا, زائف جزئي, غير صحيح جزئيا""",
    "mixed": """mixed, mixture, half true, partly true, partially true, missing context, needs context, lacks context,
        outdated, two pinocchios, صحيح جزئيا, نصف حقيقي, سياق ناقص, محتوى ناقص""",
    "unproven": "unproven, unsupported, unsubstantiated, unfounded, unverified, no evidence, disputed, غير مثبت",
    "true": """true, mostly true, correct, mostly correct, accurate, mostly accurate, correct attribution, legit,
        vrai, verdadero, verdadeiro, wahr, richtig, vero, صحيح""",
}
# A rating often leads its explanation, as in "False. No such law exists."
_END_OF_RATING = re.compile(r"[.:;!\n]|\s[-\u2013\u2014]\s")
_PREAMBLE = re.compile(
    r"^(?:(?:(?:this|the|that|user s) )?(?:claim )?is |it s |rated )?(?:(?:totally|completely|entirely) )?"
)
# A question mark stays: "False?" is no rating.
_WORD = regex.compile(r"[\p{L}\p{N}?]+")
_MARK = regex.compile(r"\p{M}")


def _words(text: str) -> str:
    return " ".join(_WORD.findall(_MARK.sub("", unicodedata.normalize("NFKD", text.casefold()))))


_RATING_OF = {_words(phrase): rating for rating, phrases in _PHRASES.items() for phrase in phrases.split(",")}


def rating_of(text: str | None) -> Rating:
    lead = _END_OF_RATING.split((text or "").strip(), maxsplit=1)[0]
    rating = _RATING_OF.get(_PREAMBLE.sub("", _words(lead)), "unknown")
    return "mixed" if rating == "true" and {"but", "however"}.intersection(_words(text or "").split()) else rating
