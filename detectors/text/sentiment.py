"""VADER sentiment, in time that grows linearly with the text."""

from functools import cache
from statistics import fmean

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

# VADER is quadratic in words, and spells each emoji out as several. A tweet fits in one piece.
_PIECE_CHARACTERS = 600


@cache
def _vader() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()


def compound(text: str) -> float:
    """VADER's compound score, from -1 to 1; for a long text, the mean over its pieces."""
    scores = []
    start = 0
    while start < len(text):
        end = start + _PIECE_CHARACTERS
        if end < len(text):
            end = text.rfind(" ", start + _PIECE_CHARACTERS // 2, end) + 1 or end
        scores.append(_vader().polarity_scores(text[start:end])["compound"])
        start = end
    return fmean(scores) if scores else 0.0


def emotions() -> dict[str, float]:
    """VADER's rating of each word that it lists, from -1 to 1."""
    return {word: rating / 4 for word, rating in _vader().lexicon.items()}


def valence(words: list[str]) -> float:
    """The mean rating of the words that VADER's lexicon lists, from -4 to 4, without its grammar rules."""
    ratings = _vader().lexicon
    rated = [ratings[word] for word in words if word in ratings]
    return float(sum(rated) / len(rated)) if rated else 0.0
