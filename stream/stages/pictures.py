"""The part of the detect stage that judges posts with their images, by ACIM."""

from base64 import b64decode
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import structlog

from detectors.errors import first_line
from stream.records.internal import Featured
from stream.records.outputs import ImageScore, Score

if TYPE_CHECKING:
    from detectors.acim.scorer import AcimScorer

log = structlog.get_logger()

_UNAVAILABLE = "Its images were not judged: the model for them is not available."


class PictureJudge:
    """If the model cannot be had, posts keep their other scores. It is not tried again, as a download can hang."""

    def __init__(self, load: Callable[[], "AcimScorer"]) -> None:
        self._load = load

    @cached_property
    def scorer(self) -> "AcimScorer | None":
        try:
            (scorer := self._load()).prepare()
        # Downloading and compiling fail in many ways, and none is the fault of a post.
        except Exception as error:
            log.warning("images go unjudged until a restart", cause=first_line(error))
            return None
        return scorer

    def __call__(self, posts: Sequence[Featured], scores: Sequence[Score]) -> None:
        """Adds to the scores."""
        pictured = [
            (post.features, list(map(b64decode, post.images.pictures)), score)
            for post, score in zip(posts, scores, strict=True)
            if post.images and post.images.pictures
        ]
        if not pictured:
            return
        features, pictures, own_scores = zip(*pictured, strict=True)
        if not (scorer := self.scorer):
            for score in own_scores:
                score.image_faults = [*score.image_faults, _UNAVAILABLE]
            return
        for score, probability in zip(own_scores, scorer(features, pictures).round(4).tolist(), strict=True):
            suspect = probability >= scorer.manifest.threshold
            score.image = ImageScore(probability=probability, suspect=suspect, model=scorer.id)
