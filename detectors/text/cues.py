"""The fusion paper's 27 hand-made features: rhetorical, stance, ELM and TPB."""

import re
from itertools import pairwise
from typing import NamedTuple

from detectors.text import readability, sentiment
from detectors.text.cleaning import CleanText
from detectors.text.wordlists import CUE_OF_PHRASE, DIRECTIVE_VERBS, LEXICAL_CUES

_DIRECTIVE_HASHTAG = re.compile(f"#(?:{'|'.join(DIRECTIVE_VERBS)})", re.IGNORECASE)
_ALL_CAPITAL_WORD = re.compile(r"\b[A-Z]{2,}\b")
_CAPITAL = re.compile(r"[A-Z]")


class Cues(NamedTuple):
    """Raw values, in the order of the model's input. Those not named as ratios or scores are counts."""

    # Rhetorical
    discourse: float
    attribution: float
    elaboration: float
    sensational: float
    # Stance
    support: float
    deny: float
    query: float
    comment: float
    # ELM, central route
    reading_grade: float
    type_token_ratio: float
    sentiment: float
    tokens: float
    sentence_length: float
    # ELM, peripheral route
    exclamation_ratio: float
    question_ratio: float
    capital_ratio: float
    urgency_ratio: float
    all_capital_words: float
    # TPB: attitude, subjective norm, perceived control
    attitude: float
    valence: float
    modality: float
    group_pronouns: float
    social_references: float
    social_comparison: float
    certainty: float
    instructions: float
    directive_hashtags: float


BRANCHES = {
    "rhetorical": Cues._fields[:4],
    "stance": Cues._fields[4:8],
    "elm": Cues._fields[8:18],
    "tpb": Cues._fields[18:],
}


def cues_of(text: CleanText) -> Cues:
    plain, words = text.plain, text.words
    counts = dict.fromkeys(LEXICAL_CUES, 0)
    for phrase in (*words, *map(" ".join, pairwise(words))):
        if phrase in CUE_OF_PHRASE:
            counts[CUE_OF_PHRASE[phrase]] += 1
    tokens = max(1, len(words))
    sentences = readability.sentence_count(plain)
    compound = sentiment.compound(plain)
    urgency = counts.pop("urgency")
    return Cues(
        **counts,
        reading_grade=readability.flesch_kincaid_grade(words, sentences),
        type_token_ratio=len(set(words)) / tokens,
        sentiment=compound,
        tokens=len(words),
        sentence_length=len(words) / sentences,
        exclamation_ratio=plain.count("!") / tokens,
        question_ratio=plain.count("?") / tokens,
        capital_ratio=len(_CAPITAL.findall(plain)) / max(1, sum(map(len, words))),
        urgency_ratio=urgency / tokens,
        all_capital_words=len(_ALL_CAPITAL_WORD.findall(plain)),
        attitude=compound,
        valence=sentiment.valence(words),
        social_references=text.mentions + text.is_retweet,
        directive_hashtags=len(_DIRECTIVE_HASHTAG.findall(plain)),
    )
