"""The evidence stage as either driver runs it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from retrieval.index.interface import Index
from stream.knowledge import load_examiner, load_verifier, prepare_examiner, prepare_models
from stream.settings import Settings
from stream.stages.evidence import EvidenceStage
from stream.stages.examination import Examinations
from stream.store.database import Store

if TYPE_CHECKING:
    from detectors.ueei.examiner import Examiner
    from retrieval.evidence.verifier import Verifier


def evidence_stage(
    settings: Settings, store: Store, index: Index, prepare: Callable[[Callable[[], None]], None] = lambda _: None
) -> EvidenceStage:
    """`prepare` is offered each download and compilation, to do it elsewhere first."""

    def verifier() -> "Verifier":
        prepare(partial(prepare_models, settings))
        return load_verifier(settings, index)

    def examiner() -> "Examiner":
        prepare(partial(prepare_examiner, settings))
        return load_examiner(settings)

    if settings.ueei_model:
        # A wrong folder is an error, where a failed download is an outage.
        load_examiner(settings)
    examinations = Examinations(store, examiner, settings.examination_seconds) if settings.examine_threads else None
    return EvidenceStage(store, index, verifier, settings.evidence_per_hour, examinations)
