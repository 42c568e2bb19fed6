"""The recipe of calibration.json."""

import tempfile
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from zlib import crc32

import numpy as np
from more_itertools import chunked
from sklearn.linear_model import LogisticRegression

from detectors.pretrained.models import PublicModels
from detectors.training.examples import text_key
from retrieval.evidence.labelled import LabelledClaim, labelled_claims, pages_of
from retrieval.evidence.verdict import Calibration, Reading, features
from retrieval.evidence.verifier import Verifier
from retrieval.index.building import build
from retrieval.index.embedded import EmbeddedIndex
from retrieval.records import Verdict

_MOST_CLAIMS = {"climate_fever": 700, "fool_me_twice": 450}
# The page of one FoolMeTwice claim in so many is left out, to show what off-topic evidence looks like.
_LEFT_OUT = 5
_THRESHOLDS: dict[Verdict, float] = {"refuted": 0.65, "supported": 0.68}

Batches = list[list[LabelledClaim]]


def read_claims(
    data: Path,
    excluded_keys: Collection[str],
    models: PublicModels,
    track: Callable[[Batches], Iterable[list[LabelledClaim]]] = iter,
) -> list[tuple[LabelledClaim, list[Reading]]]:
    everything = sorted(labelled_claims(data), key=lambda claim: crc32(claim.text.encode()))
    usable = [claim for claim in everything if claim.verdict and text_key(claim.text) not in excluded_keys]
    claims = [
        claim._replace(verdict="not_enough_evidence", gold=[]) if _is_left_out(claim) else claim
        for source, most in _MOST_CLAIMS.items()
        for claim in [own for own in usable if own.source == source][:most]
    ]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as executor:
        index, pages = (
            EmbeddedIndex(Path(folder, "index")),
            pages_of([own for own in everything if not _is_left_out(own)]),
        )
        build(index, pages, Path(folder, "job"), executor, rebuild=True)
        verifier = Verifier(index, models)
        readings = [
            own for batch in track(list(chunked(claims, 32))) for own in verifier.read([claim.text for claim in batch])
        ]
    return list(zip(claims, readings, strict=True))


def fit(read: Sequence[tuple[LabelledClaim, list[Reading]]]) -> Calibration:
    examples = [(own[0], claim.verdict) for claim, own in read if len(own) == 1 and own[0].inference is not None]
    fitted = LogisticRegression(C=0.3, max_iter=1000).fit(
        np.array([features(reading) for reading, _ in examples]), [verdict for _, verdict in examples]
    )
    return Calibration(
        weights=fitted.coef_.round(4).tolist(), biases=fitted.intercept_.round(4).tolist(), thresholds=_THRESHOLDS
    )


def _is_left_out(claim: LabelledClaim) -> bool:
    return claim.source == "fool_me_twice" and crc32(claim.sentences[0][0].encode()) % _LEFT_OUT == 0
