"""Fits the model of reply stance. No test split is used."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from detectors.arrays import Array, Floats
from detectors.errors import TrainingError
from detectors.first_tier.ngrams import BUCKETS, NgramModel, inverse_document_frequency, ngram_counts, tf_idf
from detectors.replies.features import ReplyFeatures, reply_features
from detectors.replies.labels import REPLY_STANCES
from detectors.replies.model import ReplyModel
from detectors.replies.rumoureval import LabelledReply, labelled_replies
from detectors.training import corpora
from detectors.training.examples import distinct, draw, text_key

_WRITTEN = Path(__file__).with_name("written") / "replies.tsv"
_ORDINARY_SOURCES = ("goemotions", "pheme")
_ORDINARY_A_SOURCE = 3000
# They are only taken to be comments: some do ask or dispute.
_ORDINARY_WEIGHT = 0.25
_MOST_ORDINARY_DENIED = 0.03
_FOLDS = 5
_INVERSE_PENALTY = 0.4
# The form's values are larger than the n-grams', and would otherwise escape the penalty.
_FORM_SCALE = 0.5
_OFFSETS = np.linspace(0, 2.4, 13)
_DENY = REPLY_STANCES.index("deny")


def train_replies(data: Path, excluded: set[str]) -> tuple[ReplyModel, Floats]:
    """The recipe of the shipped weights."""
    labelled = [reply for reply in labelled_replies(data, "train", "dev") if reply.text]
    # RumourEval's tweets come from PHEME.
    taken = excluded | {text_key(reply.text) for reply in labelled}
    ordinary = [
        LabelledReply(example.text, number % 2 == 0, "comment", f"{source} {number}")
        for source in _ORDINARY_SOURCES
        for number, example in enumerate(
            sorted(distinct(corpora.ordinary(data, source), taken), key=draw)[:_ORDINARY_A_SOURCE]
        )
    ]
    labelled, written = (
        [reply for reply in replies if text_key(reply.text) not in excluded] for replies in (labelled, _written())
    )
    return fit_replies(labelled, written, ordinary)


def fit_replies(
    labelled: Sequence[LabelledReply], written: Sequence[LabelledReply], ordinary: Sequence[LabelledReply]
) -> tuple[ReplyModel, Floats]:
    """The model, and each stance's F1 on `labelled` in cross-validation by event."""
    replies = [*labelled, *written, *ordinary]
    features = np.array([reply_features(reply.text, reply.direct) for reply in replies])
    truth = np.array([REPLY_STANCES.index(reply.stance) for reply in replies])
    rows = np.arange(len(replies))
    is_labelled, is_ordinary = rows < len(labelled), rows >= len(labelled) + len(written)
    weights = np.where(is_ordinary, _ORDINARY_WEIGHT, 1.0) * [reply.readable for reply in features]
    unseen = np.zeros((len(replies), len(REPLY_STANCES)))
    for train, held_out in GroupKFold(_FOLDS).split(rows, groups=[reply.event for reply in replies]):
        unseen[held_out] = _fit(list(features[train]), truth[train], weights[train]).scores(list(features[held_out]))
    offsets = _best_offsets(unseen[is_labelled], truth[is_labelled], unseen[is_ordinary])
    model = _fit(list(features), truth, weights)
    model = replace(model, ngrams=replace(model.ngrams, bias=model.ngrams.bias + offsets))
    return model, f1_by_stance(truth[is_labelled], (unseen[is_labelled] + offsets).argmax(axis=1))


def f1_by_stance(truth: Array, predicted: Array) -> Floats:
    """From positions in REPLY_STANCES. Much faster than scikit-learn's, which the search for offsets needs."""
    hits, true, called = (
        np.bincount(stances, minlength=len(REPLY_STANCES)) for stances in (truth[truth == predicted], truth, predicted)
    )
    scores: Floats = 2 * hits / np.maximum(1, true + called)
    return scores


def _written() -> list[LabelledReply]:
    stances = {str(stance): stance for stance in REPLY_STANCES}
    rows = [line.split("\t") for line in corpora.lines(_WRITTEN)]
    return [LabelledReply(text, direct, stances[label], text) for label, text in rows for direct in (True, False)]


def _fit(replies: Sequence[ReplyFeatures], truth: Array, weights: Floats) -> ReplyModel:
    if missing := [stance for head, stance in enumerate(REPLY_STANCES) if head not in truth]:
        raise TrainingError(f"too few events have replies labelled {' or '.join(missing)}")
    counts = ngram_counts([reply.words for reply in replies])
    idf = inverse_document_frequency(counts)
    # An n-gram that only one reply holds teaches nothing, and slows the fit.
    shared = np.flatnonzero(np.bincount(counts.indices, minlength=BUCKETS) > 1)
    form = csr_array(np.array([reply.form for reply in replies]) * _FORM_SCALE)
    inputs = hstack([tf_idf(counts, idf)[:, shared], form], format="csr")
    fitted = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000).fit(inputs, truth, sample_weight=weights)
    ngram_weights = np.zeros((BUCKETS, len(REPLY_STANCES)), dtype=np.float32)
    ngram_weights[shared], form_weights = np.split(fitted.coef_.T, [len(shared)])
    return ReplyModel(NgramModel(idf, ngram_weights, fitted.intercept_), form_weights * _FORM_SCALE)


def _best_offsets(scores: Floats, truth: Array, ordinary_scores: Floats) -> Floats:
    """What to add to the three rare stances' scores for the best macro-F1 while few ordinary replies are denials."""

    def merit(offsets: Floats) -> tuple[float, float]:
        denied = np.count_nonzero((ordinary_scores + offsets).argmax(axis=1) == _DENY)
        excess = max(0.0, denied - _MOST_ORDINARY_DENIED * len(ordinary_scores))
        return -float(excess), float(f1_by_stance(truth, (scores + offsets).argmax(axis=1)).mean())

    return max((np.array([*rare, 0.0]) for rare in product(_OFFSETS, repeat=3)), key=merit)
