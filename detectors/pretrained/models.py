"""Runs the public models. Each is downloaded and loaded when it is first used."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax
from tokenizers import Tokenizer

from detectors.arrays import Floats
from detectors.inference.batching import Runtime, infer
from detectors.inference.device import Device, resolve_device
from detectors.inference.runtimes import Source, compiled, open_runtime

Pair = tuple[str, str]
EMBEDDING_SIZE = 384
ENTAILS, NEUTRAL, CONTRADICTS = range(3)
# More than any of these models reads.
_MOST_CHARACTERS = 2048


class Checkpoint(NamedTuple):
    name: str
    revision: str
    max_tokens: int
    pairs: bool
    int8: bool = True


# The bank stores this model's vectors, so another needs a migration.
EMBEDDING = Checkpoint("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", 128, False)
RELEVANCE = Checkpoint("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", 192, True)
# In int8 this one saves only a third of its time, and tells refuted from supported less well.
ENTAILMENT = Checkpoint(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "6f5cf0a2b59cabb106aca4c287eed12e357e90eb", 256, True, int8=False
)


class PublicModel:
    def __init__(self, checkpoint: Checkpoint, device: Device, threads: int) -> None:
        self._device, self._threads = device, threads
        name, bits = checkpoint.name.partition("/")[2], 8 if checkpoint.int8 else 32
        self._name = f"{name}-{checkpoint.revision[:8]}-{checkpoint.max_tokens}-{bits}"
        self._source = partial(_source, checkpoint)

    def __call__(self, inputs: Sequence[str] | Sequence[Pair]) -> Floats:
        runtime, tokenizer = self._opened
        cut = [
            given[:_MOST_CHARACTERS] if isinstance(given, str) else tuple(text[:_MOST_CHARACTERS] for text in given)
            for given in inputs
        ]
        return infer(runtime, [encoding.ids for encoding in tokenizer.encode_batch_fast(cut)], {})[0]

    def prepare(self) -> None:
        """Does now what could take minutes on first use."""
        if resolve_device(self._device) is Device.CPU:
            compiled(self._name, self._source)
        else:
            _ = self._opened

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

    def relevance(self, pairs: Sequence[Pair]) -> Floats:
        """For each query and passage, a logit from about -11 to 11."""
        return self._relevance(pairs)[:, 0] if pairs else np.zeros(0)

    def entailment(self, pairs: Sequence[Pair]) -> Floats:
        """For each premise and hypothesis, the log-probabilities of ENTAILS, NEUTRAL and CONTRADICTS."""
        return np.asarray(log_softmax(self._entailment(pairs), axis=1)) if pairs else np.zeros((0, 3))


def _source(checkpoint: Checkpoint) -> Source:
    from detectors.pretrained.networks import load_source

    source = load_source(checkpoint.name, checkpoint.revision, checkpoint.max_tokens, pairs=checkpoint.pairs)
    return source if checkpoint.int8 else replace(source, ranges=dict)
