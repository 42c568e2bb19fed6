"""The parts that a training run's posts are divided into."""

from collections.abc import Sequence
from dataclasses import dataclass

from detectors.training.examples import Example, distinct, split, text_key

_VALIDATION_SHARE = 0.2


@dataclass(frozen=True)
class TrainingData:
    labelled: Sequence[Example]
    validation: Sequence[Example]
    """For early stopping, calibration and the threshold."""
    ordinary: Sequence[Example] = ()
    """The first tier trains on all of these, the encoder on a selection."""
    threshold_posts: Sequence[Example] = ()
    """Ordinary posts that nothing trains on. The threshold keeps each of their sources within the false-alarm limit."""
    engagement: Sequence[Example] = ()
    """Posts with engagement counts, copies included."""


def user_data(
    labelled: list[Example], validation: list[Example], ordinary: list[Example], threshold_posts: list[Example]
) -> TrainingData:
    """No text ends up in two parts. Without `validation`, a fifth of the labelled texts is held out."""
    if not validation:
        labelled, validation = split(labelled, _VALIDATION_SHARE)
    ordinary, ordinary_validation = split(distinct(ordinary, _keys(labelled, validation)), _VALIDATION_SHARE)
    held_out = _keys(validation, threshold_posts)
    return TrainingData(
        labelled=distinct(labelled, held_out),
        validation=[*distinct(validation), *ordinary_validation],
        ordinary=distinct(ordinary, held_out),
        threshold_posts=threshold_posts,
        engagement=[post for post in labelled if post.engagement is not None and text_key(post.text) not in held_out],
    )


def _keys(*parts: list[Example]) -> set[str]:
    return {text_key(example.text) for part in parts for example in part}
