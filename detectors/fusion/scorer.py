"""Runs a saved fusion model on whichever device was chosen."""

from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np
import structlog
from tokenizers import Tokenizer

from detectors.arrays import Floats
from detectors.inference.batching import Runtime, infer
from detectors.inference.cache import cached_folder
from detectors.inference.device import Device, resolve_device
from detectors.manifest import EncoderSource
from detectors.text.features import TextFeatures

# Raise this whenever a change to the network or to int8.py would alter the compiled graph.
_COMPILER_VERSION = 1
_GRAPH_FILE, _TOKENIZER_FILE = "int8.onnx", "tokenizer.json"
# More than the encoder's tokens can hold of prose, so the rest of a long text need not be tokenised.
_MOST_CHARACTERS = 2048

log = structlog.get_logger()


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
        self._runtime: Runtime
        device = resolve_device(device)
        # PyTorch is imported only where it is used: the int8 path starts in a fraction of the time without it.
        if device is Device.CPU:
            from detectors.inference.onnx_runtime import OnnxRuntime

            folder = _compiled(weights, source)
            self._runtime = OnnxRuntime(folder / _GRAPH_FILE, threads)
            self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER_FILE))
        else:
            from detectors.fusion.weights import load_fusion
            from detectors.inference.torch_runtime import TorchRuntime

            fusion = load_fusion(weights, source)
            self._runtime = TorchRuntime(fusion.network, "cuda" if device is Device.CUDA else "cpu")
            self._tokenizer = fusion.tokenizer

    def __call__(self, posts: Sequence[TextFeatures]) -> FusionOutputs:
        return FusionOutputs(*infer(self._runtime, token_ids(self._tokenizer, posts), {"cues": cue_matrix(posts)}))


def _compiled(weights: Path, source: EncoderSource) -> Path:
    def build(folder: Path) -> None:
        log.info("downloading the encoder and compiling the model, once", encoder=source.name)
        from detectors.fusion.weights import compile_fusion

        compile_fusion(weights, source, folder / _GRAPH_FILE, folder / _TOKENIZER_FILE)

    digest = blake2b(weights.read_bytes() + source.model_dump_json().encode(), digest_size=8).hexdigest()
    return cached_folder(f"fusion-{digest}-v{_COMPILER_VERSION}", build)
