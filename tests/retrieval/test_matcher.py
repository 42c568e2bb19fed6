from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import benchmarks.stance
from benchmarks.stance import judged_posts, scores_of
from retrieval.bank.lexical import Lexical
from retrieval.bank.matcher import Bank, Matcher, bank_text
from retrieval.bank.shapes import fact_check_of
from retrieval.sketches import Sketcher
from stream.records.inputs import Post
from stream.records.internal import Origin, Received
from stream.stages.detect import detect
from stream.stages.features import extract_features
from tests.samples import BRIDGE, BRIDGE_POSTS, FALSE_CLAIMS, ORDINARY_POSTS

GARLIC = "Drinking hot garlic water cures the coronavirus."


@pytest.fixture(scope="module")
def matcher(models):
    def matcher(*records):
        checks = list(map(fact_check_of, records))
        return Matcher(Bank(checks), models.embed(list(map(bank_text, checks))), models)

    return matcher


@pytest.fixture
def score(detector, matcher):
    return lambda text, *records: scores_of([text], detector, [matcher(*records)])[0]


@pytest.mark.parametrize(
    "text",
    [
        *BRIDGE_POSTS,
        "#GoldenGateBridge collapsed in the earthquake",
        "The Gоlden Gate Bri\u200bdge cоllapsed in an earthquake",
        f"{' '.join(ORDINARY_POSTS[:1] * 20)}.\n{'The weather stayed fine. ' * 30}\n{BRIDGE['claim']}",
    ],
    ids=range(5),
)
def test_a_post_that_asserts_a_false_claim_is_flagged_with_the_fact_check(score, judge, text):
    result = score(text, BRIDGE, {"claim": GARLIC})
    assert not judge(text)[0].flagged
    assert (result.flagged, result.tier, [match.claim_id for match in result.matches]) == (True, 3, ["bridge"])
    assert BRIDGE["claim"] in result.reasons[0]


@pytest.mark.parametrize("rating", [None, "Satire", "Half true", "Unproven", "True"])
def test_no_other_rating_flags(score, rating):
    result = score(BRIDGE_POSTS[0], BRIDGE | {"rating": rating})
    assert (result.flagged, result.matches[0].confident) == (False, True)


@pytest.mark.parametrize(
    ("text", "stance"),
    [
        ("Drinking hot water with garlic every hour does not cure the coronavirus", "denies"),
        ("Myth: drinking hot water with garlic every hour cures the coronavirus", "denies"),
        ("Does drinking hot water with garlic every hour cure the coronavirus?", "questions"),
        ("A viral message claims that drinking hot water with garlic cures the coronavirus", "reports"),
    ],
)
def test_a_post_that_only_mentions_it_is_not_flagged_whatever_the_classifier_says(
    detector, matcher, text, stance, monkeypatch
):
    monkeypatch.setattr(detector, "threshold", 0.04)
    assert scores_of([text], detector, [])[0].flagged
    (result,) = scores_of([text], detector, [matcher({"claim": GARLIC, "rating": "False"})])
    assert (result.flagged, result.matches[0].stance) == (False, stance)
    assert result.probability < detector.threshold


@pytest.mark.parametrize("also", [[], [{"id": "other", "claim": GARLIC, "rating": "False"}]])
def test_a_claim_rated_true_lowers_the_score_even_if_another_checker_disagrees(score, judge, also):
    result = score(FALSE_CLAIMS[1], {"claim": GARLIC, "rating": "True"}, *also)
    assert judge(FALSE_CLAIMS[1])[0].flagged
    assert not result.flagged
    assert result.probability < 0.2


@pytest.mark.parametrize(
    "wording",
    ["Did you know that {}", "{}, whether you like it or not", "{}, this is not a myth", "I'm convinced {}"],
)
def test_a_believers_set_phrases_do_not_clear_a_post(score, wording):
    assert score(wording.format(FALSE_CLAIMS[1].lower()), {"claim": GARLIC, "rating": "False"}).flagged


def test_an_article_that_states_a_claim_to_debunk_it_is_not_flagged(score):
    filler = "The weather stayed fine all week. " * 25
    assert not score(f"Fact check: a post about a bridge. {filler}{BRIDGE['claim']} {filler}", BRIDGE).flagged


def test_a_true_claim_does_not_vouch_for_the_rest_of_a_post(score):
    true = {"id": "true", "claim": "Sea otters crack shellfish with stones.", "rating": "True"}
    assert score(f"{true['claim']} {BRIDGE['claim']}", true, BRIDGE).flagged


def test_two_checks_of_one_claim_make_one_narrative(detector, matcher, models):
    both = matcher(BRIDGE | {"title": "Just collapsed?"}, BRIDGE | {"id": "other", "title": "Brought down?"})
    records = extract_features([Received(Post(text=text), "p", 0, Origin("test", 1)) for text in BRIDGE_POSTS])
    one, other = detect(detector, records, [both], sketcher=Sketcher(models, len))
    assert one.signature.check == other.signature.check is not None


def test_a_claim_that_is_itself_a_denial_can_be_asserted(score):
    claim = {"claim": "The Moon landing was a hoax and never happened.", "rating": "False"}
    assert score("The moon landing never happened, it was a hoax", claim).matches[0].stance == "asserts"


def test_unrelated_posts_keep_their_scores(detector, matcher):
    texts = [*ORDINARY_POSTS, FALSE_CLAIMS[0], "", "We walked over the Golden Gate Bridge today"]
    bare, banked = (scores_of(texts, detector, own) for own in ([], [matcher(BRIDGE)]))
    assert [(own.probability, own.reasons) for own in bare] == [(own.probability, own.reasons) for own in banked]


def test_the_nearest_five_come_best_first(matcher):
    claims = [{"id": number, "claim": f"Bridge number {number} was painted."} for number in range(9)]
    nearest, none = matcher(*claims, BRIDGE).nearest([BRIDGE_POSTS[1], "https://example.org"])
    assert [(own.claim_id == "bridge", own.confident) for own in nearest] == [(True, True)] + [(False, False)] * 4
    assert (sorted(nearest, key=lambda own: -own.score), none) == (nearest, [])


def test_at_most_one_in_twenty_debunks_questions_and_reports_is_flagged(detector, models):
    flagged = Counter(
        (label, score.flagged)
        for label, score in judged_posts(
            Path(__file__).with_name("stance_posts.tsv"), detector, partial(benchmarks.stance.banked, models)
        )
    )
    assert sum(flagged[label, True] for label in ("denies", "questions", "reports")) <= 240 / 20
    assert flagged["asserts", True] >= 40


WORDS = st.lists(st.sampled_from(["otter", "otters", "kelp", "stone", "the", "urchin"]), max_size=6).map(" ".join)


@given(st.lists(WORDS, min_size=1, max_size=8))
def test_no_post_scores_more_on_a_claim_than_the_claim_itself(texts):
    lexical = Lexical(texts)
    scores = lexical.scores(texts).toarray()
    assert np.allclose(scores.diagonal(), lexical.totals)
    assert (scores <= lexical.totals + 1e-4).all()
