"""What the stance model reads in a reply: its own words, and its form."""

import re
from dataclasses import dataclass
from math import log1p

from detectors.replies.cues import FAMILIES, families_in
from detectors.text.cleaning import clean
from detectors.text.language import ENGLISH, detected_language

# A reply gives its stance early, and the limit bounds the cost.
_MOST_CHARACTERS = 1000
# Reddit's quoted lines, and tweets quoted by hand: these are the words of the post, not of the reply.
_QUOTED = re.compile(r"^[ \t]*(?:>|&gt;).*|[\u201c\"]@\w+[^\u201d\"]*[\u201d\"]?|\b[RM]T ?@\w+(?s:.*)", re.MULTILINE)
_SENTENCE = re.compile(r"[^.!?]+[.!?]*")
_QUESTION_WORD = re.compile(r"\W*(?:(?:so|and|but|wait)\W+)?(?:who|what|when|where|why|how|which)\b")
_INVERSION = re.compile(
    r"\W*(?:(?:so|and|but|wait)\W+)?(?:any\w*|(?:is|are|was|were|do|does|did|has|have|can|could|would|will)"
    r"(?:n'?t)? (?:you|u|we|they|he|she|it|this|that|these|there|the|any\w*|some\w+))\b"
)
_SHORT_WORDS = 6
_LONG_WORDS = 35
# Paired with these, a word can count differently when it opens or closes the reply.
_START, _END = "^", "$"


@dataclass(frozen=True, slots=True)
class ReplyFeatures:
    words: list[str]
    form: list[float]
    """Its shape and families of phrases, alone and crossed with being direct, short or a question."""
    readable: bool
    """Whether the reply has words, and they are English."""


def reply_features(text: str, direct: bool) -> ReplyFeatures:
    text = text[:_MOST_CHARACTERS]
    unquoted, quotes = _QUOTED.subn(" ", text)
    own = clean(unquoted)
    whole = clean(text) if quotes else own
    words = [word.replace("'", "") for word in own.words]
    # `plain` drops some question marks.
    prose = own.prose.lower()
    sentences = _SENTENCE.findall(prose)
    questions = [sentence for sentence in sentences if "?" in sentence]
    asks, found = bool(questions), families_in(words)
    brevity = min(1.0, _SHORT_WORDS / max(1, len(words)))
    cues = [float(family in found) for family in FAMILIES]
    shape = [
        1.0,
        asks,
        prose.endswith("?"),
        len(questions) / max(1, len(sentences)),
        len(questions) > 1,
        any(map(_QUESTION_WORD.match, questions)),
        any(map(_INVERSION.match, questions)),
        bool(_QUESTION_WORD.match(prose)),
        bool(_INVERSION.match(prose)),
        "!" in prose,
        '"' in own.plain,
        any(map(str.isdigit, words)),
        "#" in prose,
        whole.links > 0,
        whole.is_reply,
        quotes > 0 and whole.mentions > 0,
        quotes > 0 and whole.mentions == 0,
        quotes > 0 and not words,
        log1p(len(words)) / 3,
        len(words) > _LONG_WORDS,
        brevity,
    ]
    form = [
        *shape,
        *(value * direct for value in shape),
        *cues,
        *(cue * direct for cue in cues),
        *(cue * brevity for cue in cues),
        *(cue * asks for cue in cues),
    ]
    return ReplyFeatures([_START, *words, _END], form, bool(whole.words) and detected_language(whole) == ENGLISH)
