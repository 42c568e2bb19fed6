"""The features and detect stages as a scoring process runs them, for either driver."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from detectors.detector import Detector
from stream.knowledge import load_matcher
from stream.records.internal import Record
from stream.settings import Settings
from stream.stages.detect import detect, load_detector
from stream.stages.features import extract_features
from stream.stages.isolation import run_isolated

if TYPE_CHECKING:
    from retrieval.bank.matcher import Matcher

GPU_BATCH_RECORDS = 2048


def load_model(settings: Settings, bank_revision: int = 0) -> None:
    _detector(settings)
    _matcher(settings, bank_revision)


def run_features(records: Sequence[Record]) -> list[Record]:
    return run_isolated("features", extract_features, records)


def run_detect(settings: Settings, bank_revision: int, records: Sequence[Record]) -> list[Record]:
    matcher = _matcher(settings, bank_revision)
    stage = partial(detect, _detector(settings), matcher=matcher, bank_revision=bank_revision)
    return run_isolated("detect", stage, records)


def run_both(settings: Settings, bank_revision: int, records: Sequence[Record]) -> list[Record]:
    return run_detect(settings, bank_revision, run_features(records))


@lru_cache(maxsize=1)
def _matcher(settings: Settings, bank_revision: int) -> "Matcher | None":
    return load_matcher(settings, threads=1) if bank_revision else None


@cache
def _detector(settings: Settings) -> Detector:
    return load_detector(settings, threads=1)
