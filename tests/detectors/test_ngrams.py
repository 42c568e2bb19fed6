import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.first_tier.ngrams import BUCKETS, NgramModel, ngram_counts

RANDOM = np.random.default_rng(0)
MODEL = NgramModel(RANDOM.uniform(1, 5, BUCKETS), RANDOM.normal(size=(BUCKETS, 2)), np.array([0.5, -1.0]))
TEXTS = st.lists(st.lists(st.text("abcé19", min_size=1, max_size=8), max_size=12), min_size=1, max_size=5)


@given(TEXTS)
def test_the_effects_of_the_words_add_up_to_the_score(texts):
    mix = np.array([0.3, 2.0])
    totals = [sum(effects.values()) for effects in MODEL.word_effects(texts, ngram_counts(texts), [mix] * len(texts))]
    assert totals == pytest.approx((MODEL.scores(ngram_counts(texts)) - MODEL.bias) @ mix, abs=1e-4)


@given(TEXTS)
def test_a_score_does_not_depend_on_the_batch(texts):
    assert (MODEL.scores(ngram_counts(texts))[-1] == MODEL.scores(ngram_counts(texts[-1:]))[0]).all()


def test_word_order_counts():
    first, second = MODEL.scores(ngram_counts([["dog", "bites", "man"], ["man", "bites", "dog"]]))
    assert (first != second).all()
