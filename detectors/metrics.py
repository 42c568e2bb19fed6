"""How well judgements match labels and engagement."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel
from scipy.stats import spearmanr
from sklearn.metrics import f1_score, precision_recall_fscore_support, roc_auc_score

from detectors.arrays import Array, Floats
from detectors.detector import SECOND_TIER, Judgement
from detectors.training.examples import Example

_CALIBRATION_BINS = 10


class Metrics(BaseModel):
    """A figure that the posts cannot give, such as recall without misinformation, is None."""

    posts: int
    not_judged: int
    flagged: float
    second_tier: float | None = None
    false_alarms: float | None = None
    accuracy: float | None = None
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    macro_f1: float | None = None
    roc_auc: float | None = None
    calibration_error: float | None = None
    propagation_spearman: float | None = None


def measure_probabilities(examples: Sequence[Example], probability: Floats, flagged: Array) -> Metrics:
    truth = np.array([example.misinformation for example in examples])
    metrics = Metrics(posts=len(examples), not_judged=0, flagged=float(flagged.mean()))
    if not truth.all():
        metrics.false_alarms = float(flagged[~truth].mean())
    if truth.any():
        metrics.recall = float(flagged[truth].mean())
    if truth.any() and not truth.all():
        precision, _, f1, _ = precision_recall_fscore_support(truth, flagged, average="binary", zero_division=0)
        metrics.precision, metrics.f1 = float(precision), float(f1)
        metrics.accuracy = float(np.mean(truth == flagged))
        metrics.macro_f1 = float(f1_score(truth, flagged, average="macro"))
        metrics.roc_auc = float(roc_auc_score(truth, probability))
        metrics.calibration_error = calibration_error(truth, probability)
    return metrics


def measure(examples: Sequence[Example], judgements: Sequence[Judgement]) -> Metrics:
    """A post that was not judged counts as not flagged."""
    probability = np.array([judgement.probability or 0.0 for judgement in judgements])
    metrics = measure_probabilities(examples, probability, np.array([judgement.flagged for judgement in judgements]))
    metrics.not_judged = sum(judgement.probability is None for judgement in judgements)
    metrics.second_tier = float(np.mean([judgement.tier == SECOND_TIER for judgement in judgements]))
    spread = [
        (example.engagement, judgement.propagation)
        for example, judgement in zip(examples, judgements, strict=True)
        if example.engagement is not None
    ]
    if spread and all(len(set(column)) > 1 for column in zip(*spread, strict=True)):
        metrics.propagation_spearman = float(spearmanr(*zip(*spread, strict=True)).statistic)
    return metrics


def calibration_error(truth: Array, probability: Floats) -> float:
    """The gap between mean probability and share of misinformation, averaged over posts in ten equal bins."""
    bins = np.minimum((probability * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, weights=probability - truth)).sum() / len(truth))
