"""The features and detect stages as a scoring process runs them, for either driver."""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from detectors.detector import Detector
from stream.knowledge import load_matcher, public_models
from stream.records.internal import Record
from stream.settings import Settings
from stream.stages.detect import detect, load_detector
from stream.stages.features import extract_features
from stream.stages.isolation import run_isolated
from stream.stages.signatures import Signer
from stream.store.engines import Location

if TYPE_CHECKING:
    from retrieval.bank.matcher import Matcher

GPU_BATCH_RECORDS = 2048


class Banks(NamedTuple):
    """The revisions of the fact-checks to match against."""

    live: int = 0
    replay: Location | None = None
    """A replay's store, which holds the claims confirmed within it."""
    own: int = 0
    """That of the store that the scores go to: the replay's, or else the live one."""


def load_model(settings: Settings, banks: Banks = Banks()) -> None:
    _detector(settings)
    _signer(settings)
    _matcher(settings, banks)


def run_features(records: Sequence[Record]) -> list[Record]:
    return run_isolated("features", extract_features, records)


def run_detect(settings: Settings, banks: Banks, records: Sequence[Record]) -> list[Record]:
    matcher, signer = _matcher(settings, banks), _signer(settings)
    stage = partial(detect, _detector(settings), matcher=matcher, bank_revision=banks.own, signer=signer)
    return run_isolated("detect", stage, records)


def run_both(settings: Settings, banks: Banks, records: Sequence[Record]) -> list[Record]:
    return run_detect(settings, banks, run_features(records))


@lru_cache(maxsize=1)
def _matcher(settings: Settings, banks: Banks) -> "Matcher | None":
    return load_matcher(settings, 1, banks.replay) if banks.live or banks.own else None


@cache
def _detector(settings: Settings) -> Detector:
    return load_detector(settings, threads=1)


@cache
def _signer(settings: Settings) -> Signer:
    models = public_models(settings, 1)
    # Loads the encoder now, and not within a batch, where a download would be taken for a record that hangs.
    models.embed([""])
    return Signer(models, _detector(settings).model.screen.ngrams.rarity)
