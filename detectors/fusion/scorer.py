"""Runs a saved fusion model on whichever device was chosen."""

from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from detectors.arrays import Floats
from detectors.inference.batching import infer
from detectors.inference.device import Device
from detectors.inference.runtimes import Source, open_runtime
from detectors.manifest import EncoderSource
from detectors.text.features import TextFeatures

# More than the encoder's tokens can hold of prose, so the rest of a long text need not be tokenised.
_MOST_CHARACTERS = 2048


class FusionOutputs(NamedTuple):
    logits: Floats
    propagation: Floats
    cue_effects: Floats


def token_ids(tokenizer: Tokenizer, posts: Sequence[TextFeatures]) -> list[list[int]]:
    return [
        encoding.ids
        for encoding in tokenizer.encode_batch_fast([post.text.encoder_text[:_MOST_CHARACTERS] for post in posts])
    ]


def cue_matrix(posts: Sequence[TextFeatures]) -> Floats:
    return np.array([post.cues for post in posts], dtype=np.float32)


class FusionScorer:
    def __init__(self, weights: Path, source: EncoderSource, device: Device, threads: int) -> None:
        def load() -> Source:
            from detectors.fusion.weights import fusion_source

            return fusion_source(weights, source)

        digest = blake2b(weights.read_bytes() + source.model_dump_json().encode(), digest_size=8).hexdigest()
        self._runtime, self._tokenizer = open_runtime(f"fusion-{digest}", load, device, threads)

    def __call__(self, posts: Sequence[TextFeatures]) -> FusionOutputs:
        return FusionOutputs(*infer(self._runtime, token_ids(self._tokenizer, posts), {"cues": cue_matrix(posts)}))
