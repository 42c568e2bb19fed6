"""English words, each with how often spaCy tags it as an adjective.

A lookup costs a hundredth of running the tagger. `training.lexicon` writes the table.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

LEXICON_PATH = Path(__file__).with_name("lexicon.tsv")
ENDING_MARK = "-"
ENDING_LENGTH = 3


def ending(word: str) -> str:
    """The entry that stands in for a word too rare to have its own."""
    return ENDING_MARK + word[-ENDING_LENGTH:]


@dataclass(frozen=True)
class Lexicon:
    adjective_share: dict[str, float]

    def adjectives(self, words: list[str]) -> float:
        """The expected number of adjectives among lower-case words."""
        shares = self.adjective_share
        return sum([shares[word] if word in shares else shares.get(ending(word), 0.0) for word in words])

    def known_share(self, words: list[str]) -> float:
        return sum([word in self.adjective_share for word in words]) / len(words)


@cache
def english() -> Lexicon:
    rows = (line.split("\t") for line in LEXICON_PATH.read_text(encoding="utf-8").splitlines())
    return Lexicon({word: int(percent) / 100 for word, percent in rows})
