"""Families of phrases that signal a stance, so that a rare phrase shares the weight of its common relatives."""

import re

_NOT = r"(?:not|never|(?:is|was|are|were|ai|does|did|do|ca|has|have)nt|cannot)"
_TRUE = r"(?:true|real|accurate|correct|legit|genuine|authentic|factual|confirmed|verified|proven|credible)"
_FALSE = r"(?:false|fake[ds]?|hoax(?:es)?|untrue|bogus|fakenews|fabricat\w+|debunk\w*|dispro[vo]\w+|refuted)"
_BETWEEN = r"(?: (?:a|an|be|been|even|at all|really|actually|entirely|quite|exactly|yet|remotely))*"

# Matched against lower-case words without apostrophes. The first family to match takes the words.
_FAMILIES = {
    "idiom": rf"{_NOT} (?:gonna |going to )?lie|wont lie|(?:lie|lying) (?:down|on|in)|no doubt|cant believe"
    r"|(?:whats|is|something|nothing|anything|went|go|goes) wrong with|if im wrong|i was wrong|the wrong|come true",
    "not_false": rf"{_NOT}{_BETWEEN} (?:{_FALSE}|wrong|lie|lying|myth|rumou?r)",
    "whether": rf"(?:if|whether|hope) (?:this|that|it|its|thats)(?: is| was)?(?: not)? (?:{_TRUE}|{_FALSE})|if true",
    "not_true": rf"{_NOT}{_BETWEEN} (?:{_TRUE}|happen\w*|the case|said|what happened|exist)"
    r"|(?:no|zero|without) (?:\w+ )?(?:evidence|proof|truth|basis|such)|none of (?:this|that|it)",
    "false": rf"{_FALSE}|[md]isinfo\w*|photoshop\w*|doctored|deepfake|ai generated|incorrect|inaccurate|baseless"
    r"|unfounded|misleading|made (?:that |this |it )?up|myth|urban legend|misconception",
    "lie": r"lie[sd]?|liars?|lying|wrong|propaganda|satire|parody|scam|staged|clickbait|denie[sd]|retract\w*",
    "nonsense": r"bullshit|bs|horseshit|nonsense|rubbish|bollocks|crap|garbage"
    r"|tosh|hogwash|poppycock|baloney|ridiculous|absurd|pseudoscience",
    "doubt": r"doubt\w*|dont (?:believe|buy|think)|unlikely|speculat\w+|rumou?rs?|unconfirmed|unverified|conspiracy",
    "rebuke": r"(?:stop|quit) \w+ing|spreading|(?:your|the) facts|fact check\w*|snopes|delete this|irresponsible",
    "disagree": rf"disagree\w*|{_NOT}{_BETWEEN} (?:agree|right)",
    "agree": r"agreed?|exactly|indeed|well said|spot on|(?:youre|thats|are|is) (?:\w+ly )?right|^ye[sp]|^yup",
    "true": rf"{_TRUE}|confirm(?:s|ing)?|checks out|official(?:ly)?",
    "evidence": r"sources?|proof|evidence|citation|link|verify|confirmation|details",
    "wonder": r"wonder\w*|any(?:one|body) know|(?:can|could) (?:you|someone|anyone|somebody)|do (?:you|we) know",
    "negation": rf"{_NOT}|no|nope|nothing|wont",
    "question_word": r"who|what|whats|when|where|wheres|why|how|which",
    "sympathy": r"pray\w*|rip|sad|thoughts|condolences|terrible|awful|horrible|tragic|safe|hope",
    "laughter": r"lol|lmao|(?:ha){2,}h?",
    "first_person": r"i|im|ive|my|me",
    "second_person": r"you|your|youre|u|ur",
}

FAMILIES = tuple(_FAMILIES)
_PHRASE = re.compile(rf"\b(?:{'|'.join(f'(?P<{name}>{pattern})' for name, pattern in _FAMILIES.items())})\b")


def families_in(words: list[str]) -> set[str | None]:
    return {found.lastgroup for found in _PHRASE.finditer(" ".join(words))}
