"""Fits the first tier's classifier."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from detectors.arrays import Array, Floats
from detectors.first_tier.ngrams import BUCKETS, NgramModel, inverse_document_frequency, tf_idf
from detectors.first_tier.screen import Screen
from detectors.training.examples import Example

_FOLDS = 4
_FEWEST_OF_A_CLASS = 100
_MOST_CORPORA = 8
_HIDDEN_UNITS, _NETWORKS = 16, 4
_EXAMPLES_SEEN = 1_500_000


def fit_screen(examples: Sequence[Example], counts: csr_array, seed: int) -> tuple[Screen, Floats]:
    """The screen, and each example's logit from heads that were fitted without it."""
    idf = inverse_document_frequency(counts)
    vectors = tf_idf(counts, idf)
    labels = np.array([example.misinformation for example in examples])
    folds = np.random.default_rng(seed).integers(_FOLDS, size=len(labels))
    heads, unseen_scores = [], []
    for rows, target in _head_tasks(examples, labels):
        # The hidden layer must learn from scores as they will be on new posts.
        scores = np.zeros(len(labels))
        for fold in range(_FOLDS):
            weights, bias = _fit_head(vectors, target, rows & (folds != fold))
            scores[folds == fold] = vectors[folds == fold] @ weights + bias
        heads.append(_fit_head(vectors, target, rows))
        unseen_scores.append(scores)
    ngrams = NgramModel(idf, np.column_stack([weights for weights, _ in heads]), np.array([bias for _, bias in heads]))
    head_scores = np.column_stack(unseen_scores)
    screen = Screen(ngrams, *_fit_hidden_layer(head_scores, labels, seed))
    return screen, screen.mix(head_scores)


def _head_tasks(examples: Sequence[Example], labels: Array) -> Iterator[tuple[Array, Array]]:
    """For each head, the rows that it learns from and what it predicts."""
    everything = np.ones(len(labels), dtype=bool)
    yield everything, labels
    sources = np.array([example.source for example in examples])
    for source, _ in Counter(sources[labels]).most_common(_MOST_CORPORA):
        own = sources == source
        if min((own & labels).sum(), (own & ~labels).sum(), (~own).sum()) >= _FEWEST_OF_A_CLASS:
            yield own, labels
            yield everything, own


def _fit_head(vectors: csr_array, target: Array, rows: Array) -> tuple[Floats, float]:
    if len(set(target[rows])) < 2:
        return np.zeros(BUCKETS), 0.0
    fitted = LinearSVC(C=0.4, dual=True, tol=1e-2, random_state=0).fit(vectors[rows], target[rows])
    return fitted.coef_[0], float(fitted.intercept_[0])


def _fit_hidden_layer(head_scores: Floats, labels: Array, seed: int) -> tuple[Floats, Floats, Floats, Floats]:
    """The mean of a few small networks, laid side by side as one."""
    epochs = min(300, max(10, _EXAMPLES_SEEN // len(labels)))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        networks = [
            MLPClassifier(
                (_HIDDEN_UNITS,), alpha=0.01, learning_rate_init=3e-3, max_iter=epochs, random_state=seed + n
            ).fit(head_scores, labels)
            for n in range(_NETWORKS)
        ]
    return (
        np.hstack([network.coefs_[0] for network in networks]),
        np.hstack([network.intercepts_[0] for network in networks]),
        np.hstack([network.coefs_[1][:, 0] for network in networks]) / _NETWORKS,
        np.mean([network.intercepts_[1] for network in networks], axis=0),
    )
