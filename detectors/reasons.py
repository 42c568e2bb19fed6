"""Says in plain words why a post got its score."""

from collections.abc import Mapping

from detectors.arrays import Floats
from detectors.text.cues import Cues
from detectors.text.language import UNDETERMINED

NO_TEXT = "Not judged: the post has no words."
UNREMARKABLE = "Its wording does not resemble known misinformation."

# Each cue when it is higher than in a typical post.
_CUE_WORDING = {
    "discourse": "argument connectives",
    "attribution": "appeals to sources",
    "elaboration": "examples and elaboration",
    "sensational": "sensational wording",
    "support": "words of confirmation",
    "deny": "words of denial",
    "query": "questioning words",
    "comment": "personal commentary",
    "reading_grade": "hard-to-read prose",
    "type_token_ratio": "few repeated words",
    "sentiment": "a less negative tone",
    "tokens": "its length",
    "sentence_length": "long sentences",
    "exclamation_ratio": "exclamation marks",
    "question_ratio": "question marks",
    "capital_ratio": "many capital letters",
    "urgency_ratio": "urgent wording",
    "all_capital_words": "words in capitals",
    "attitude": "a less negative tone",
    "valence": "few negative words",
    "modality": "words such as must, will or could",
    "group_pronouns": "us-and-them pronouns",
    "social_references": "mentions and retweets",
    "social_comparison": "comparison with other people",
    "certainty": "claims of certainty",
    "instructions": "instructions to the reader",
    "directive_hashtags": "calls to action in hashtags",
}
# Effects are in log-odds. Smaller ones did not drive the score, and are not shown.
_SMALLEST_EFFECT = 0.02
_SHARE_OF_STRONGEST = 0.25
_MOST_WORDS, _MOST_CUES, _LONGEST_WORD = 5, 3, 40


def unsupported_language(language: str) -> str:
    named = "" if language == UNDETERMINED else f" ({language[:20]})"
    return f"Not judged: its language{named} is not supported; the model reads English only."


def explain(probability: float, threshold: float, word_effects: Mapping[str, float], cue_effects: Floats) -> list[str]:
    """The decision, then the words and cues that pushed toward it."""
    flagged = probability >= threshold
    sign, verb = (1, "raised") if flagged else (-1, "lowered")
    reasons = [
        f"It reads like known misinformation: probability {probability:.1%}, against a threshold of {threshold:.1%}."
        if flagged
        else f"It is not enough like known misinformation: probability {probability:.1%}, against a threshold of "
        f"{threshold:.1%}."
    ]
    if words := _strongest(word_effects, sign, _MOST_WORDS):
        reasons.append(
            f"Words that {verb} the score: " + ", ".join(f'"{word[:_LONGEST_WORD]}"' for word in words) + "."
        )
    by_wording = dict.fromkeys(_CUE_WORDING.values(), 0.0)
    for cue, effect in zip(Cues._fields, cue_effects.tolist(), strict=True):
        by_wording[_CUE_WORDING[cue]] += effect
    if cues := _strongest(by_wording, sign, _MOST_CUES):
        reasons.append(f"Cues that {verb} the score: {'; '.join(cues)}.")
    return reasons


def suspicious_words(word_effects: Mapping[str, float]) -> tuple[str, ...]:
    return tuple(word for word in _strongest(word_effects, 1, _MOST_WORDS) if len(word) <= _LONGEST_WORD)


def _strongest(effects: Mapping[str, float], sign: int, most: int) -> list[str]:
    ranked = sorted(effects, key=effects.__getitem__, reverse=sign > 0)[:most]
    floor = max(_SMALLEST_EFFECT, _SHARE_OF_STRONGEST * sign * effects[ranked[0]]) if ranked else 0
    return [name for name in ranked if sign * effects[name] >= floor]
