"""Streams of real posts that the default model was not trained on."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import orjson

from detectors.training import corpora
from detectors.training.default import VALIDATION_SHARE
from detectors.training.examples import distinct, split

_HEALTH = (corpora.constraint, corpora.monkeypox, corpora.antivax)
_ORDINARY = ("goemotions", "health_news", "tweeteval_emoji")
MIXED_HEALTH_SHARE = 0.3


class Traffic:
    def __init__(self, data: Path) -> None:
        sources = (
            chain.from_iterable(read(data) for read in _HEALTH),
            chain.from_iterable(corpora.ordinary(data, source) for source in _ORDINARY),
        )
        self._health, self._ordinary = (
            [example.text for example in split(distinct(examples), VALIDATION_SHARE)[1]] for examples in sources
        )

    def texts(self, count: int, health_share: float = MIXED_HEALTH_SHARE) -> Iterator[str]:
        """Each ends in its own number, so that no cache can answer for it."""
        draws = random.Random(0)
        for number in range(count):
            yield f"{draws.choice(self._health if draws.random() < health_share else self._ordinary)} {number}"


def write_posts(texts: Iterator[str] | Sequence[str], path: Path) -> Path:
    with path.open("wb") as file:
        file.writelines(orjson.dumps({"id": f"p{number}", "text": text}) + b"\n" for number, text in enumerate(texts))
    return path
