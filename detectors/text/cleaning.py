"""The forms of a post's text that features and models read."""

import html
import re
from dataclasses import dataclass

import regex

from detectors.text.lookalikes import canonical

_LINK = re.compile(r"(?:https?://|\bwww\.|\bpic\.twitter\.com/|\bt\.co/|\bbit\.ly/)\S*|_url_", re.IGNORECASE)
_MENTION = re.compile(r"(?<![\w@])@\w+(?:@\w[\w.-]*\w|(?:\.[\w-]+)*\.bsky\.social)?")
_RETWEET = re.compile(r"^[\s:]*RT\b[\s:]*")
_DIGIT_COMMA = re.compile(r"(?<=\d),(?=\d)")
# Marks that tell which corpus a text came from, not whether it is true: commas, emoji spelt
# as names, anonymiser masks, and the question marks left by a lossy encoding.
_ARTEFACT = re.compile(r"[,\ufffd]|:[a-z][\w&'\u2019-]{1,60}:|\[(?:NAME|RELIGION)\]|\?{2,}|(?<!\S)\?", re.ASCII)
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u02bc`\u201c\u201d\u2013\u2014", "''''\"\"--")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
# What the encoder does not see: emoji and other symbols, which only some corpora kept, and hash signs.
_SYMBOL = regex.compile(r"[^\w\s.!?:;'\"%$&()/-]|_")


@dataclass(frozen=True, slots=True)
class CleanText:
    prose: str
    """Without links and mentions. CPS is defined on this."""
    plain: str
    """The prose without corpus artefacts. Every input of the detectors derives from this."""
    words: list[str]
    """The words of `plain` in lower case."""
    links: int
    mentions: int
    is_reply: bool
    is_retweet: bool

    @property
    def encoder_text(self) -> str:
        # Whether a text ends in a full stop is a habit of its corpus.
        return " ".join(_SYMBOL.sub(" ", self.plain).split()).strip(" .:-")


def clean(text: str) -> CleanText:
    text = canonical(html.unescape(canonical(text)) if "&" in text else text)
    text, links = _LINK.subn(" ", text)
    is_reply = text.lstrip().startswith("@")
    text, mentions = _MENTION.subn(" ", text) if "@" in text else (text, 0)
    prose = " ".join(text.split())
    plain, retweets = _RETWEET.subn("", prose)
    plain = " ".join(_ARTEFACT.sub(" ", _DIGIT_COMMA.sub("", plain.translate(_TYPOGRAPHY))).split())
    return CleanText(prose, plain, _WORD.findall(plain.lower()), links, mentions, is_reply, bool(retweets))
