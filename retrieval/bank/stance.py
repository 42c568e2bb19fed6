"""What a post does with a claim. Set phrases decide first: entailment takes quoting for asserting."""

import re
from collections.abc import Sequence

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
    r"(?:^|[,:.?] |\b(?:but|so) )(?:is|are|was|were|do|does|did|can|could|has|have|will|would|should) [^?.]*\?"
)
_QUOTATION = re.compile(r'"([^" ]+(?: [^" ]+){2,})"')
_NEGATION = re.compile(rf"\b(?:no|not|never|nobody|nothing|none|neither|cannot|zero|{_FALSE})\b|n'?t\b")
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014!", "''\"\"--.")
_FLOOD_VARIATION = re.compile(r"^(?:(?:RT|FYI|Wow)\b\W*)+|[\s.!]+$", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_ENTAILED, _CONTRADICTED = 0.85, 0.5
_REMEMBERED_PAIRS = 8192


class StanceReader:
    def __init__(self, models: PublicModels) -> None:
        self._models = models
        self._remembered: LRUCache[Pair, Stance] = LRUCache(_REMEMBERED_PAIRS)

    def __call__(self, posts_and_claims: Sequence[Pair]) -> list[Stance]:
        pairs = [(_FLOOD_VARIATION.sub("", post), claim) for post, claim in posts_and_claims]
        known = {pair: self._remembered.get(pair) or _evident(*map(_plain, pair)) for pair in pairs}
        unknown = [pair for pair, stance in known.items() if stance is None]
        for pair, probabilities in zip(unknown, np.exp(self._models.entailment(unknown)), strict=True):
            # Entailment also sees a contradiction in any other fact about the same subject.
            negated = any(_NEGATION.search(_plain(text)) for text in pair)
            denies = negated and probabilities[CONTRADICTS] >= _CONTRADICTED
            stance: Stance = "asserts" if probabilities[ENTAILS] >= _ENTAILED else "denies" if denies else "related"
            known[pair] = self._remembered[pair] = stance
        return [known[pair] or "related" for pair in pairs]


def _plain(text: str) -> str:
    return text.translate(_PLAIN_MARKS).lower().rstrip(".")


def _evident(post: str, claim: str) -> Stance | None:
    for stance, phrases in _SET_PHRASES.items():
        # A phrase that the claim has too is part of making it.
        if any(phrase not in claim for phrase in phrases.findall(post)):
            return stance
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
