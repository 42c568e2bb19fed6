"""From what the sentences entail to a calibrated verdict. It abstains unless the evidence is close and plain."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from more_itertools import map_reduce, roundrobin, unique_everseen
from pydantic import BaseModel
from scipy.special import softmax

from detectors.arrays import Floats, sigmoid
from detectors.pretrained.models import CONTRADICTS, ENTAILS, NEUTRAL
from retrieval.evidence.selection import SENTENCES_SHOWN, Sentence
from retrieval.evidence.statements import Statement
from retrieval.records import Evidence, Finding, Verdict
from retrieval.terms import terms_of

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")
VERDICTS: tuple[Verdict, ...] = ("not_enough_evidence", "refuted", "supported")
_SENTENCES_READ = 3
# Below either, the best sentence is about something else.
_LEAST_RELEVANCE, _LEAST_SIMILARITY = -7.0, 0.3
_QUOTED_CHARACTERS = 300


class Reading(NamedTuple):
    statement: Statement
    sentences: list[Sentence]
    inference: Floats | None
    """Log-probabilities, unless the sentences were not worth reading."""


class Calibration(BaseModel):
    weights: list[list[float]]
    biases: list[float]
    thresholds: dict[Verdict, float]

    @classmethod
    def shipped(cls) -> Self:
        return cls.model_validate_json(CALIBRATION_FILE.read_bytes())

    def decide(self, reading: Reading) -> tuple[Verdict, float | None]:
        if reading.inference is not None:
            probabilities = softmax(np.array(self.weights) @ features(reading) + self.biases).tolist()
            for verdict, probability in zip(VERDICTS, probabilities, strict=True):
                if probability >= self.thresholds.get(verdict, np.inf):
                    return verdict, round(probability, 3)
        return "not_enough_evidence", None


def worth_reading(sentences: Sequence[Sentence]) -> bool:
    return any(own.relevance >= _LEAST_RELEVANCE and own.similarity >= _LEAST_SIMILARITY for own in sentences[:1])


def premise(sentences: Sequence[Sentence]) -> str:
    """Read together, since a claim often needs two of them."""
    by_title = map_reduce(sentences[:_SENTENCES_READ], lambda own: own.source.title, lambda own: own.text, " ".join)
    return " ".join(f"{title}: {text}" for title, text in by_title.items())


def features(reading: Reading) -> Floats:
    """What the sentences entail, how close they are, and each times the other."""
    statement, sentences, inference = reading
    assert inference is not None
    best, read = sentences[0], sentences[:_SENTENCES_READ]
    title = set(terms_of(best.source.title))
    closeness = np.array([
        best.relevance / 5,
        4 * (best.similarity - 0.6),
        3 * (best.coverage - 0.5),
        len(title.intersection(statement.terms)) / max(1, len(title)) - 0.5,
        sum(own.source.title == best.source.title for own in read) / len(read) - 0.5,
    ])  # fmt: skip
    leaning = (inference[[ENTAILS, CONTRADICTS]] - inference[NEUTRAL]) / 4
    return np.concatenate([leaning, sigmoid(4 * leaning), closeness, np.outer(leaning, closeness).ravel()])


def finding_of(readings: Sequence[Reading], calibration: Calibration) -> Finding:
    """One refuted statement refutes a post. It is supported only if every checked statement is."""
    if not readings:
        return Finding(verdict="not_enough_evidence", reason="It has no English sentence that can be checked.")
    decided = [(*calibration.decide(reading), reading) for reading in readings]
    if refuted := [(probability or 0, reading) for verdict, probability, reading in decided if verdict == "refuted"]:
        probability, reading = max(refuted, key=lambda own: own[0])
        return _decisive("refuted", "contradicts", probability, [reading])
    if all(verdict == "supported" for verdict, *_ in decided):
        return _decisive("supported", "supports", min(probability or 0 for _, probability, _ in decided), readings)
    on_topic = any(reading.inference is not None for reading in readings)
    reason = "The indexed pages do not settle it." if on_topic else "The indexed pages say nothing close to it."
    return Finding(verdict="not_enough_evidence", reason=reason, evidence=_evidence(readings, decisive=0))


def _decisive(verdict: Verdict, verb: str, probability: float, readings: Sequence[Reading]) -> Finding:
    evidence = _evidence(readings, decisive=_SENTENCES_READ)
    best = evidence[0]
    quoted = best.text if len(best.text) <= _QUOTED_CHARACTERS else f"{best.text[:_QUOTED_CHARACTERS]}\u2026"
    reason = f'The page "{best.title}" {verb} it (probability {probability:.0%}): "{quoted}"'
    return Finding(verdict=verdict, verdict_probability=probability, reason=reason, evidence=evidence)


def _evidence(readings: Sequence[Reading], decisive: int) -> list[Evidence]:
    in_turn = unique_everseen(roundrobin(*(enumerate(own.sentences) for own in readings)), lambda own: own[1].text)
    return [
        Evidence(
            **sentence.source._asdict() | {"text": sentence.text},
            relevance=round(float(sigmoid(np.array(sentence.relevance))), 3),
            decisive=place < decisive,
        )
        for place, sentence in list(in_turn)[:SENTENCES_SHOWN]
    ]
