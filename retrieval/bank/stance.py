"""What a post does with a claim. Set phrases decide first: entailment takes quoting for asserting."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from detectors.pretrained.models import CONTRADICTS, ENTAILS, Pair, PublicModels
from retrieval.records import Stance
from retrieval.terms import terms_of


def _any_of(phrases: str) -> re.Pattern[str]:
    alternatives = re.sub(r",\s+", "|", phrases)
    return re.compile(rf"(?<!\w)(?:{alternatives})(?!\w)")


_FALSE = "(?:false|fake|untrue|hoax|scam|lie|wrong|misleading|nonsense|rubbish|garbage|bs|bullshit)"
_SET_PHRASES: dict[Stance, re.Pattern[str]] = {
    "denies": _any_of(
        rf"""myths?, debunk\w*, fact.?check(?:ed)?, bogus, baseless, unfounded, misconceptions?, urban legend,
        [md]isinformation, falsely, wrongly, false claims?, (?:not|isn't) true, nope, old wives,
        (?:no|zero|any) (?:\w+ )?(?:evidence|proof|link|truth), don't (?:fall for|believe th\w+),
        stop (?:saying|sharing), (?<= /)s$,
        (?:this|that|it)(?: is|'s) (?:\w+ ){{0,2}}{_FALSE}\s*(?=[.,:]|$), ^{_FALSE}(?: news)?\s*(?=[.:-]),
        (?<=[.:-] ){_FALSE}(?=\.|$), ^no(?=,), ^(?:ah|oh) (?:yes|sure|right), ^(?:yeah )?(?:sure|right)(?=,)"""
    ),
    "questions": _any_of(
        r"""is (?:it|this|that) (?:\w+ )?true, wondering, whether, (?:can|could|does|did) (?:some|any)(?:one|body),
        (?:honest|genuine|serious|dumb|stupid|silly|quick) (?:question|q), true or false, should i, asking (?:if|for),
        (?:curious|know|sure|wonder|confirm) if, (?:^|(?<=but )|(?<=so ))(?:is|are|does|did)(?! not)(?=[^.?]*$)"""
    ),
    "reports": _any_of(
        r"""claim(?:s|ed|ing)?, believ(?:es|ed|ing|ers), (?:who|they|people|still|many|some) (?:believe|thinks?),
        (?:belief|idea|notion|statement|theory|story) that, thinks, convinced, rumou?rs?, alleg\w+, contends?,
        insist\w*, purport\w+, suggesting, conspiracy theor\w+, circulat\w+, viral (?:post|video|message|clip|image)s?,
        (?:going|gone|went) viral, (?:doing|making) the rounds, going around, spreading (?:on|online), been shared,
        (?:post|video|message|meme|graphic|image|notice|leaflet|flyer|email|user|clip)s?(?: \w+){0,3} (?:saying|says?),
        (?:post|video|message|meme|graphic|image|notice|leaflet|flyer|email)s? (?:stat|promot|link|tell|warn|blam)ing,
        poll(?:ed|ing)?, survey(?:ed)?, respondents, callers?, describe[ds]"""
    ),
}
_YES_OR_NO_QUESTION = re.compile(
    r"(?:^|[,:.?] |\b(?:but|so) )(?:is|are|was|were|do|does|did|can|could|has|have|will|would|should) [^?.]{0,400}\?"
)
_QUOTATION = re.compile(r'"([^" ]+(?: [^" ]+){2,})"')
_NEGATION = re.compile(rf"\b(?:no|not|never|nobody|nothing|none|neither|cannot|zero|{_FALSE})\b|n'?t\b")
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014!", "''\"\"--.")
_FLOOD_VARIATION = re.compile(r"^(?:(?:RT|FYI|Wow)\b\W*)+|(?<![\s.!])[\s.!]+$", re.IGNORECASE)
_WORD = re.compile(r"\w+")
# Set phrases that a believer uses.
_NO_CUE = _any_of(
    r"""did (?:you|u|y'all) know, whether (?:you|they|or),
    (?:not|no|isn't) (?:just )?(?:an? )?(?:myth|rumou?r|hoax),
    (?:not|no|isn't) (?:a )?conspiracy theory, (?:call|label|brand)\w* (?:it|this|that|us) (?:as |an? )?\w+(?: theory)?,
    (?:i|we)(?:'m| am|'re| are)?(?: \w+)? (?:convinced|insist|believed|claim)"""
)
_CONTRADICTED = 0.5
_REMEMBERED_PAIRS = 8192


class Mention(NamedTuple):
    text: str
    claim: str
    least_entailment: float
    """The probability from which the text asserts the claim."""
    around: str = ""
    """In a long post, its opening and the neighbouring passages."""


class StanceReader:
    def __init__(self, models: PublicModels) -> None:
        self._models = models
        self._remembered: LRUCache[Pair, list[float]] = LRUCache(_REMEMBERED_PAIRS)

    def __call__(self, mentions: Sequence[Mention]) -> list[Stance]:
        pairs = [(_FLOOD_VARIATION.sub("", own.text), own.claim) for own in mentions]
        evident = [_evident(*map(_plain, pair), _plain(own.around)) for pair, own in zip(pairs, mentions, strict=True)]
        inferred = self._infer([pair for pair, stance in zip(pairs, evident, strict=True) if stance is None])
        return [
            stance or _inferred(own, inferred[pair]) for own, pair, stance in zip(mentions, pairs, evident, strict=True)
        ]

    def _infer(self, pairs: Sequence[Pair]) -> dict[Pair, list[float]]:
        known = {pair: self._remembered[pair] for pair in pairs if pair in self._remembered}
        new = [pair for pair in dict.fromkeys(pairs) if pair not in known]
        known.update(zip(new, np.exp(self._models.entailment(new)).tolist(), strict=True))
        self._remembered.update(known)
        return known


def _inferred(mention: Mention, probabilities: list[float]) -> Stance:
    if probabilities[CONTRADICTS] >= _CONTRADICTED:
        # Entailment also sees a contradiction in any other fact about the same subject.
        return "denies" if any(_NEGATION.search(_plain(text)) for text in (mention.text, mention.claim)) else "related"
    return "asserts" if probabilities[ENTAILS] >= mention.least_entailment else "related"


def _plain(text: str) -> str:
    return text.translate(_PLAIN_MARKS).lower().rstrip(".")


def _by_set_phrase(text: str, claim: str) -> Stance | None:
    # A phrase that the claim has too is part of making it.
    found = (own for own, phrases in _SET_PHRASES.items() if any(said not in claim for said in phrases.findall(text)))
    return next(found, None)


def _evident(post: str, claim: str, around: str) -> Stance | None:
    post, around = (_NO_CUE.sub("-", text) for text in (post, around))
    if stance := _by_set_phrase(post, claim):
        return stance
    # An article may state a claim in order to take it apart, but the phrase may also be about something else.
    if _by_set_phrase(around, claim):
        return "related"
    terms = set(terms_of(claim))

    def shared(text: str) -> int:
        return len(terms.intersection(terms_of(text)))

    if any(2 * shared(question) >= shared(post) for question in _YES_OR_NO_QUESTION.findall(post)):
        return "questions"
    if _WORD.findall(post) == _WORD.findall(claim):
        return "questions" if post.endswith("?") else "asserts"
    if '"' not in claim and any(2 * shared(quoted) > shared(post) for quoted in _QUOTATION.findall(post)):
        return "reports"
    return None
