"""Runs the public models. Each is downloaded and loaded when it is first used."""

from collections.abc import MutableMapping, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cached_property, partial
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_softmax
from tokenizers import Tokenizer

from detectors.arrays import Floats
from detectors.inference.batching import Runtime, collate, infer, infer_each
from detectors.inference.device import Device
from detectors.inference.memory import recall_or_compute
from detectors.inference.runtimes import Source, open_runtime, prepare

Pair = tuple[str, str]
EMBEDDING_SIZE = 384
ENTAILS, NEUTRAL, CONTRADICTS = range(3)
# More than any of these models reads.
_MOST_CHARACTERS = 2048


class Output(StrEnum):
    VECTOR = "vector"
    STATES = "states"
    PAIR_LOGITS = "logits"


class Tokens(NamedTuple):
    text: str
    spans: list[tuple[int, int]]
    """The characters of each token. Those of the tokens that mark the start and the end are empty."""
    states: Floats


class Checkpoint(NamedTuple):
    name: str
    revision: str | None
    max_tokens: int
    output: Output
    int8: bool = True


# The bank stores this model's vectors, so another needs a migration.
EMBEDDING = Checkpoint(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", 128, Output.VECTOR
)
RELEVANCE = Checkpoint(
    "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", 192, Output.PAIR_LOGITS
)
# In int8 this one saves only a third of its time, and tells refuted from supported less well.
ENTAILMENT = Checkpoint(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    256,
    Output.PAIR_LOGITS,
    int8=False,
)


class PublicModel:
    def __init__(self, checkpoint: Checkpoint, device: Device, threads: int) -> None:
        self._device, self._threads = device, threads
        self._name = f"{Path(checkpoint.name).name}-{blake2b(repr(checkpoint).encode(), digest_size=6).hexdigest()}"
        self._source = partial(_source, checkpoint)

    def __call__(self, inputs: Sequence[str] | Sequence[Pair]) -> Floats:
        runtime, tokenizer = self._opened
        cut = [
            given[:_MOST_CHARACTERS] if isinstance(given, str) else tuple(text[:_MOST_CHARACTERS] for text in given)
            for given in inputs
        ]
        return infer(runtime, [encoding.ids for encoding in tokenizer.encode_batch_fast(cut)], {})[0]

    def states(self, texts: Sequence[str], most_tokens: int) -> list[Tokens]:
        runtime, tokenizer = self._opened
        encodings = tokenizer.encode_batch(texts)
        ids, spans = ([_cut(getattr(own, part), most_tokens) for own in encodings] for part in ("ids", "offsets"))
        rows = infer_each(runtime, list(map(len, ids)), lambda own: collate([ids[n] for n in own], runtime.pad_to))
        return [Tokens(text, own, states[: len(own)]) for text, own, (states,) in zip(texts, spans, rows, strict=True)]

    def prepare(self) -> None:
        prepare(self._name, self._source, self._device)

    @cached_property
    def _opened(self) -> tuple[Runtime, Tokenizer]:
        return open_runtime(self._name, self._source, self._device, self._threads)


class PublicModels:
    def __init__(self, device: Device, threads: int) -> None:
        self._embedding, self._relevance, self._entailment = (
            PublicModel(checkpoint, device, threads) for checkpoint in (EMBEDDING, RELEVANCE, ENTAILMENT)
        )

    def prepare(self) -> None:
        for model in (self._embedding, self._relevance, self._entailment):
            model.prepare()

    def embed(self, texts: Sequence[str]) -> Floats:
        """Unit vectors: [texts, EMBEDDING_SIZE]."""
        return self._embedding(texts) if texts else np.zeros((0, EMBEDDING_SIZE), np.float32)

    def embed_new(self, texts: Sequence[str], remembered: MutableMapping[bytes, Floats]) -> list[Floats]:
        """Only those not remembered reach the model."""
        # A copy, or each row would keep its whole batch alive.
        return recall_or_compute(remembered, texts, lambda new: map(np.copy, self.embed(new)))

    def relevance(self, pairs: Sequence[Pair]) -> Floats:
        """For each query and passage, a logit from about -11 to 11."""
        return self._relevance(pairs)[:, 0] if pairs else np.zeros(0)

    def entailment(self, pairs: Sequence[Pair]) -> Floats:
        """For each premise and hypothesis, the log-probabilities of ENTAILS, NEUTRAL and CONTRADICTS."""
        return np.asarray(log_softmax(self._entailment(pairs), axis=1)) if pairs else np.zeros((0, 3))


def _cut(tokens: list[Any], most: int) -> list[Any]:
    """The last marks the end, and stays."""
    return [*tokens[:-1][: most - 1], tokens[-1]]


def _source(checkpoint: Checkpoint) -> Source:
    from detectors.pretrained.networks import load_source

    source = load_source(checkpoint)
    return source if checkpoint.int8 else replace(source, ranges=dict)
