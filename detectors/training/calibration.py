"""Turns the two tiers' logits into probabilities, and chooses the gate and the threshold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from detectors.arrays import Array, Floats
from detectors.manifest import Calibration, Logistic
from detectors.training.examples import Example

# The share of rightly flagged posts that the first tier may hold back, for speed.
_LOSS_AT_THE_GATE = 0.005
_THRESHOLDS = np.arange(0.05, 1, 0.005).round(3)
# Thresholds whose macro-F1 is this close to the best are as good, and the middle one is taken.
_F1_TOLERANCE = 0.003


@dataclass(frozen=True)
class Logits:
    examples: Sequence[Example]
    values: Floats
    """[examples, 2]: the first tier's, then the fusion model's."""

    @property
    def labels(self) -> Array:
        return np.array([example.misinformation for example in self.examples])

    @property
    def sources(self) -> Array:
        return np.array([example.source for example in self.examples])


def calibrate(validation: Logits, ordinary: Logits | None, false_alarm_limit: float) -> Calibration:
    """The threshold is the best for macro-F1, raised until no source in `ordinary` is flagged beyond the limit."""
    first_tier = fit_logistic(validation.values[:, :1], validation.labels)
    second_tier = fit_logistic(validation.values, validation.labels)
    first, second = first_tier.probabilities(validation.values[:, :1]), second_tier.probabilities(validation.values)
    threshold = _best_for_f1(second, validation)
    caught = validation.labels & (second >= threshold)
    gate = min(
        float(np.quantile(first[caught], _LOSS_AT_THE_GATE, method="lower")) if caught.any() else 0, threshold / 4
    )
    if ordinary:
        reaches_second = first_tier.probabilities(ordinary.values[:, :1]) >= gate
        final = np.where(reaches_second, second_tier.probabilities(ordinary.values), 0)
        for source in set(ordinary.sources):
            highest_passed = np.quantile(
                final[ordinary.sources == source], 1 - false_alarm_limit, method="inverted_cdf"
            )
            threshold = max(threshold, min(round(float(highest_passed) + 0.001, 3), 0.999))
    return Calibration(first_tier=first_tier, gate=round(gate, 4), second_tier=second_tier, threshold=threshold)


def fit_logistic(logits: Floats, labels: Array) -> Logistic:
    fitted = LogisticRegression().fit(logits, labels)
    return Logistic(weights=fitted.coef_[0].tolist(), bias=float(fitted.intercept_[0]))


def _best_for_f1(probabilities: Floats, validation: Logits) -> float:
    """Each source with both labels counts by its size; the others only if there is no such source."""
    labels, sources = validation.labels, validation.sources
    mixed = [own for source in set(sources) if len(set(labels[own := sources == source])) == 2]
    groups = mixed or [np.ones(len(labels), dtype=bool)]
    flagged = probabilities >= _THRESHOLDS[:, None]
    scores = np.average(
        [_macro_f1(flagged[:, own], labels[own]) for own in groups], axis=0, weights=[own.sum() for own in groups]
    )
    return float(np.quantile(_THRESHOLDS[scores >= scores.max() - _F1_TOLERANCE], 0.5, method="higher"))


def _macro_f1(flagged: Array, labels: Array) -> Floats:
    """[thresholds, posts] and [posts] to [thresholds]"""
    f1: Floats = np.mean(
        [
            2 * (said & true).sum(1) / (said.sum(1) + true.sum())
            for said, true in ((flagged, labels), (~flagged, ~labels))
        ],
        axis=0,
    )
    return f1
