"""Fits the propagation model, and the paper's propensity proxy, on posts with engagement counts."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import hstack
from scipy.stats import rankdata
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler

from detectors.arrays import Floats
from detectors.first_tier.ngrams import BUCKETS, NgramModel, inverse_document_frequency, ngram_counts, tf_idf
from detectors.first_tier.propagation import AUTHOR_COLUMNS, HEADS, TEXT_ONLY, Basis, PropagationModel, descriptors
from detectors.manifest import Logistic
from detectors.training.examples import Example

FEWEST_POSTS = 500
_BUMPS = 128
# The sizes below were chosen by cross-validation over authors.
_BUMP_SHARPNESS = 0.005
_FOLLOWERS_EMPHASIS = 3.0
_NGRAM_SCALE = 0.3
_HIGH_ENGAGEMENT_PERCENTILE = 90


def fit_propagation(examples: Sequence[Example]) -> PropagationModel:
    """Ridge regression of the engagement percentile on descriptors and n-grams, with and without the author."""
    posts = [example.features for example in examples]
    target = (rankdata([example.engagement for example in examples]) - 0.5) / len(examples)
    values = descriptors(posts, [example.audience for example in examples])
    basis = _fit_basis(values)
    counts = ngram_counts([post.text.words for post in posts])
    idf = inverse_document_frequency(counts)
    ngrams = tf_idf(counts, idf) * _NGRAM_SCALE
    term_weights, ngram_weights, biases = [], [], []
    for head in HEADS:
        # Whitening the bumps makes the ridge penalty that of kernel regression.
        whitening = np.eye(values.shape[1] + _BUMPS)
        whitening[-_BUMPS:, -_BUMPS:] = _whitening(basis.centres[head])
        ridge = Ridge(tol=1e-6).fit(hstack([ngrams, basis.terms(values, head) @ whitening], format="csr"), target)
        ngram_weights.append(ridge.coef_[:BUCKETS] * _NGRAM_SCALE)
        term_weights.append(whitening @ ridge.coef_[BUCKETS:])
        biases.append(ridge.intercept_)
    return PropagationModel(
        basis, np.stack(term_weights), NgramModel(idf, np.column_stack(ngram_weights), np.array(biases))
    )


def fit_propensity(examples: Sequence[Example], cues: Floats) -> Logistic:
    """Section G of the paper: the chance, from standardised cues, that a post is in the top tenth by engagement."""
    engagement = np.array([example.engagement for example in examples])
    high = engagement >= max(np.percentile(engagement, _HIGH_ENGAGEMENT_PERCENTILE), engagement.min() + 1)
    scaler = StandardScaler().fit(cues)
    fitted = LogisticRegression(max_iter=1000).fit(scaler.transform(cues), high)
    weights = fitted.coef_[0] / scaler.scale_
    return Logistic(weights=weights.tolist(), bias=float(fitted.intercept_[0] - weights @ scaler.mean_))


def _fit_basis(values: Floats) -> Basis:
    low, high = np.percentile(values, [0.2, 99.8], axis=0)
    scaler = StandardScaler().fit(np.clip(values, low, high))
    scale = np.tile(np.sqrt(_BUMP_SHARPNESS) / scaler.scale_, (len(HEADS), 1))
    scale[:, 0] *= _FOLLOWERS_EMPHASIS
    scale[TEXT_ONLY, :AUTHOR_COLUMNS] = 0
    unplaced = Basis(low, high, scaler.mean_, scale, centres=np.empty(0))
    centres = [KMeans(_BUMPS, random_state=0).fit(unplaced.scaled(values, head)).cluster_centers_ for head in HEADS]
    return Basis(low, high, scaler.mean_, scale, np.stack(centres))


def _whitening(centres: Floats) -> Floats:
    """The inverse square root of the centres' kernel matrix."""
    eigenvalues, vectors = np.linalg.eigh(rbf_kernel(centres, gamma=1.0))
    whitening: Floats = vectors / np.sqrt(np.maximum(eigenvalues, 1e-6))
    return whitening
