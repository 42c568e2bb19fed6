"""Set phrases that show what a writer makes of a claim. They are matched in lower case."""

import re

from retrieval.records import Stance


def _any_of(phrases: str) -> re.Pattern[str]:
    alternatives = re.sub(r",\s+", "|", phrases)
    return re.compile(rf"(?<!\w)(?:{alternatives})(?!\w)")


_FALSE = "(?:false|fake|untrue|hoax|scam|lie|wrong|misleading|nonsense|rubbish|garbage|bs|bullshit|made up)"
_MEDIUM = "(?:post|video|message|meme|graphic|image|notice|leaflet|flyer|email|user|clip|reel|caption)s?"
_AUXILIARY = "(?:is|are|am|was|were|do|does|did|can|could|has|have|will|would|should)"

STANCES: dict[Stance, re.Pattern[str]] = {
    "denies": _any_of(
        rf"""myths?, debunk\w*, fact.?check(?:ed)?, bogus, baseless, unfounded, misconceptions?, urban legend,
        [md]isinformation, falsely, wrongly, false claims?, (?:not|isn't) true, nope, chain (?:e?mail|letter),
        (?:no|zero|any) (?:\w+ )?(?:evidence|proof|link|truth|basis), don't (?:fall for|believe (?:this|that|it)),
        (?:stop|quit) (?:saying|sharing|spreading), no such thing, (?<= /)s$, contrary to, old wives,
        (?:this|that|it)(?: is|'s) (?:\w+ ){{0,2}}{_FALSE}\s*(?=[.,:]|$), ^{_FALSE}(?: news)?\s*(?=[.:-]),
        (?<=[.:-] ){_FALSE}(?=\.|$), ^no(?=,), ^(?:ah|oh),? (?:yes|yeah|sure|right), ^(?:yeah,? )?(?:sure|right)(?=,)"""
    ),
    "questions": _any_of(
        rf"""is (?:it|this|that) (?:\w+ )?true, wondering, whether, (?:can|could|does|did) (?:some|any)(?:one|body),
        (?:honest|genuine|serious|dumb|stupid|silly|quick) (?:question|q), true or false, should i, ask(?:ing|ed) if,
        (?:curious|know|sure|wonder|confirm) if, (?:true|legit|correct|accurate)\?, or (?:not|no|what)\?,
        (?:^|(?<=but )|(?<=so )|(?<=wait )|(?<=,[ ]))(?:is(?= it| th)|do(?= they| i))(?=[^.?]{{0,400}}$),
        (?:^|(?<=but )|(?<=so )|(?<=wait ))(?:is|are|does|can)(?! not|'t)(?=[^.?]{{0,400}}$),
        (?:^|(?<=[,.?] )|(?<=and )){_AUXILIARY} (?:i|it|that|this|they|there) [^?.]{{0,200}}\?$"""
    ),
    "reports": _any_of(
        rf"""claim(?:s|ed|ing)?, believ(?:es|ed|ing|ers), (?:who|they|people|still|many|some) (?:believe|thinks?),
        (?:belief|idea|notion|statement|theory|story|warnings|worry) that, thinks, convinced, rumou?rs?, alleg\w+,
        contends?, insist\w*, purport\w+, suggesting, asserting, maintains, argues?, conspiracy theor\w+, circulat\w+,
        viral {_MEDIUM}, (?:going|gone|went) viral, (?:doing|making) the rounds, going around, spreading (?:on|online),
        be(?:en|ing) (?:shared|forwarded|viewed), {_MEDIUM}(?: \w+){{0,3}} (?:saying|says?|said),
        {_MEDIUM} (?:stat|promot|link|tell|warn|blam|attribut)ing, poll(?:ed|ing|sters)?, survey(?:ed)?, respondents,
        callers?, describ(?:e[ds]|ing)"""
    ),
}
YES_OR_NO_QUESTION = re.compile(rf"(?:^|[,:.?] |\b(?:but|so) ){_AUXILIARY} [^?.]{{0,400}}\?")
NEGATION = re.compile(rf"\b(?:no|not|never|nobody|nothing|none|neither|cannot|zero|{_FALSE})\b|n'?t\b")
# Someone else's words, which the writer may or may not share.
HEARSAY = _any_of("says?, said, saying, tells?, told, telling, heard, read that, thought, apparently, supposedly")
# Phrases that look like those above, and that a believer uses.
BELIEVERS = _any_of(
    r"""did (?:you|u|y'all) know, whether (?:you|they|or), (?:won't|don't|never|will not|do not) tell,
    (?:not|no|isn't) (?:just )?(?:an? )?(?:myth|rumou?r|hoax|conspiracy theory),
    (?:call|label|brand)\w* (?:it|this|that|us) (?:as |an? )?\w+(?: theory)?,
    (?:i|we)(?:'m| am|'re| are)?(?: \w+)? (?:convinced|insist|believed|claim|say|said|told|telling),
    (?:doctor|nurse|scientist|expert|researcher|stud(?:y|ie)|whistleblower|insider|science)s? (?:says?|said)"""
)
