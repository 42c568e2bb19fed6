"""Measures any of the three models on labelled posts, on the path that serves it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from more_itertools import chunked, map_reduce

from detectors.kinds import Kind
from detectors.metrics import Metrics, measure, measure_probabilities
from detectors.training.examples import Example
from stream import knowledge
from stream.settings import Settings
from stream.stages.detect import load_detector

_BATCH_POSTS = 256


class Candidate(NamedTuple):
    id: str
    threshold: float
    judge: Callable[[list[Example]], Sequence[Any]]
    measure: Callable[[Sequence[Example], Sequence[Any]], Metrics]

    def by_source(
        self, examples: Sequence[Example], on_posts: Callable[[int], None] = lambda _: None
    ) -> dict[str, Metrics]:
        results = {}
        for source, own in map_reduce(examples, lambda example: example.source).items():
            judged: list[Any] = []
            for batch in chunked(own, _BATCH_POSTS):
                judged += self.judge(batch)
                on_posts(len(batch))
            results[source] = self.measure(own, judged)
        return results


def load_candidate(kind: Kind, settings: Settings) -> Candidate:
    return {Kind.FUSION: _fusion, Kind.UEEI: _ueei, Kind.ACIM: _acim}[kind](settings)


def _fusion(settings: Settings) -> Candidate:
    detector = load_detector(settings)

    def judge(posts: list[Example]) -> Sequence[Any]:
        return detector.judge([post.features for post in posts], [post.audience for post in posts])

    return Candidate(detector.model.id, detector.threshold, judge, measure)


def _ueei(settings: Settings) -> Candidate:
    from detectors.training.views import threads_of

    examine, evidence = knowledge.load_examiner(settings), knowledge.training_evidence(settings)

    def judge(posts: list[Example]) -> list[float]:
        return [own.probability for own in examine(threads_of(posts, evidence))]

    return _by_probability(examine.id, settings.threshold or examine.manifest.threshold, judge)


def _acim(settings: Settings) -> Candidate:
    score = knowledge.load_acim(settings, settings.cores)

    def judge(posts: list[Example]) -> list[float]:
        return list(score([post.features for post in posts], [post.pictures for post in posts]))

    return _by_probability(score.id, settings.threshold or score.manifest.threshold, judge)


def _by_probability(name: str, threshold: float, judge: Callable[[list[Example]], list[float]]) -> Candidate:
    def measure_own(examples: Sequence[Example], probabilities: Sequence[float]) -> Metrics:
        return measure_probabilities(examples, np.array(probabilities), np.array(probabilities) >= threshold)

    return Candidate(name, threshold, judge, measure_own)
