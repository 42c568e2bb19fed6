"""The features and detect stages as a scoring process runs them, for either driver."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from detectors.detector import Detector
from retrieval.sketches import Sketcher
from stream.images.reader import ImageReader
from stream.knowledge import load_acim, load_sketcher, load_tellers
from stream.records.internal import Record
from stream.settings import Settings
from stream.stages.detect import Teller, detect, load_detector
from stream.stages.features import extract_features
from stream.stages.isolation import run_isolated
from stream.stages.pictures import PictureJudge
from stream.store.engines import Location

GPU_BATCH_RECORDS = 2048


class Banks(NamedTuple):
    """The revisions of the fact-checks to match against."""

    live: int = 0
    replay: Location | None = None
    """A replay's store, which holds the claims confirmed within it."""
    own: int = 0
    """That of the store that the scores go to: the replay's, or else the live one."""


def load_model(settings: Settings, banks: Banks = Banks()) -> None:
    # The encoder is loaded now, and not within a batch, where a download would be taken for a record that hangs.
    _sketcher(settings)([""])
    _tellers(settings, banks)
    if settings.acim_model:
        # A wrong folder is an error, where a failed download is an outage.
        load_acim(settings, 1)


def load_every_model(settings: Settings) -> None:
    """For a worker. A replay, which has no watchdog, fetches the model for images only if it meets one."""
    load_model(settings)
    if judge := _picture_judge(settings):
        _ = judge.scorer


def run_features(settings: Settings, records: Sequence[Record]) -> list[Record]:
    return run_isolated("features", partial(extract_features, read_images=_images(settings)), records)


def run_detect(settings: Settings, banks: Banks, records: Sequence[Record]) -> list[Record]:
    tellers, sketcher = _tellers(settings, banks), _sketcher(settings)
    stage = partial(
        detect,
        _detector(settings),
        matchers=tellers,
        bank_revision=banks.own,
        sketcher=sketcher,
        judge_pictures=_picture_judge(settings),
    )
    return run_isolated("detect", stage, records)


def run_both(settings: Settings, banks: Banks, records: Sequence[Record]) -> list[Record]:
    return run_detect(settings, banks, run_features(settings, records))


@lru_cache(maxsize=1)
def _tellers(settings: Settings, banks: Banks) -> list[Teller]:
    return load_tellers(settings, 1, _sketcher(settings), banks.replay) if banks.live or banks.own else []


@cache
def _images(settings: Settings) -> ImageReader:
    return ImageReader(settings.image_hosts, pictures=settings.judge_images)


@cache
def _picture_judge(settings: Settings) -> PictureJudge | None:
    return PictureJudge(partial(load_acim, settings, 1)) if settings.judge_images else None


@cache
def _detector(settings: Settings) -> Detector:
    return load_detector(settings, threads=1)


@cache
def _sketcher(settings: Settings) -> Sketcher:
    return load_sketcher(settings, 1, _detector(settings))
