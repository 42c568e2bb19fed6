"""What a matching fact-check does to the classifier's judgement."""

from collections.abc import Sequence

from detectors.detector import Judgement
from detectors.text.cleaning import clean
from retrieval.records import FLAGGING_RATINGS, Match
from retrieval.terms import share_of_terms, terms_of

FACT_CHECK_TIER = 3
_ASSERTED_PROBABILITY = 0.95
_LOWERING, _MOSTLY = 0.25, 0.5
_QUOTED_CHARACTERS, _MOST_WORDS = 200, 12


def with_fact_checks(
    judgement: Judgement, text: str, matches: Sequence[Match], threshold: float
) -> tuple[Judgement, Match | None]:
    """Also the fact-check that flags the post, if one does."""
    if not matches or judgement.probability is None:
        return judgement, None
    true = [own for own in matches if own.rating == "true" and own.stance == "asserts"]
    # Where fact-checkers disagree about one claim, nobody is accused.
    undisputed = (own for own in matches if own.flags and not any(_same_claim(own, other) for other in true))
    if match := next(undisputed, None):
        raised = max(judgement.probability, threshold, _ASSERTED_PROBABILITY)
        words = judgement.words if match.alert_id else _shared_words(text, match)
        return _overruled(judgement, raised, f"It makes {_described(match)}", flagged=True, words=words), match
    cleared = round(_LOWERING * min(judgement.probability, threshold), 4)
    against = (own for own in matches if own.rating in FLAGGING_RATINGS and own.stance not in ("related", "asserts"))
    if match := next(against, None):
        return _overruled(judgement, cleared, f"Not flagged: it {match.stance} {_described(match)}"), None
    if not true:
        return judgement, None
    share = share_of_terms(text, true[0].claim)
    if share >= _MOSTLY:
        return _overruled(judgement, cleared, f"Not flagged: it makes {_described(true[0])}"), None
    # One true sentence does not vouch for the rest.
    lowered = round(judgement.probability * (1 - share), 4)
    reason = f"The score is lowered because part of it makes {_described(true[0])}"
    flagged = lowered >= threshold
    return _overruled(judgement, lowered, reason, flagged=flagged, words=judgement.words if flagged else ()), None


def _same_claim(one: Match, other: Match) -> bool:
    return min(share_of_terms(one.claim, other.claim), share_of_terms(other.claim, one.claim)) >= _MOSTLY


def _shared_words(text: str, match: Match) -> tuple[str, ...]:
    terms = set(terms_of(match.claim))
    return tuple(word for word in dict.fromkeys(clean(text).words) if terms.intersection(terms_of(word)))[:_MOST_WORDS]


def _overruled(
    judgement: Judgement, probability: float, reason: str, *, flagged: bool = False, words: tuple[str, ...] = ()
) -> Judgement:
    return Judgement(probability, flagged, FACT_CHECK_TIER, [reason], judgement.propagation, words)


def _described(match: Match) -> str:
    if match.alert_id:
        return f"the claim that a reviewer confirmed as false in {match.alert_id}."
    claim = match.claim if len(match.claim) <= _QUOTED_CHARACTERS else f"{match.claim[:_QUOTED_CHARACTERS]}\u2026"
    return f'a claim that {match.publisher or "a fact-check"} rated {match.rating}: "{claim}"'
