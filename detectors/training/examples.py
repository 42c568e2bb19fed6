"""Labelled posts, and keeping copies of one text on one side of a split."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from zlib import crc32

from detectors.first_tier.propagation import Audience
from detectors.text.features import TextFeatures, features_of

_NOT_WORDING = re.compile(r"https?://\S+|_url_|@\w+")
_NON_WORD = re.compile(r"\W")
_PICTURES_HELD_OUT = 0.15


@dataclass(frozen=True)
class Example:
    text: str
    misinformation: bool
    source: str
    engagement: int | None = None
    audience: Audience = Audience()
    lang: str | None = None
    comments: tuple[str, ...] = ()
    pictures: tuple[bytes, ...] = ()

    @cached_property
    def features(self) -> TextFeatures:
        return features_of(self.text, self.lang)


def text_key(text: str) -> str:
    """The same for texts that differ only in case, links, mentions and punctuation."""
    return _NON_WORD.sub("", _NOT_WORDING.sub("", html.unescape(text).lower()))


def draw(example: Example) -> float:
    """A number from 0 to 1 that is random across texts, and the same for every copy of one."""
    return crc32(text_key(example.text).encode()) / 2**32


def split(
    examples: Sequence[Example], held_out_share: float, number_of: Callable[[Example], float] = draw
) -> tuple[list[Example], list[Example]]:
    """The examples to train on, and those held out."""
    sides: tuple[list[Example], list[Example]] = ([], [])
    for example in examples:
        sides[number_of(example) < held_out_share].append(example)
    return sides


def split_by_picture(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Holds out whole images. Posts share so few that a split by post would reward learning them by heart."""
    return split(examples, _PICTURES_HELD_OUT, lambda example: crc32(example.pictures[0]) / 2**32)


def distinct(examples: Iterable[Example], excluded_keys: Iterable[str] = ()) -> list[Example]:
    """The first copy of each text that has words and is not excluded."""
    seen = {"", *excluded_keys}
    kept = []
    for example in examples:
        if (key := text_key(example.text)) not in seen:
            seen.add(key)
            kept.append(example)
    return kept
