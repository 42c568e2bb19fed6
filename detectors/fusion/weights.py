"""Saves a fusion network and loads it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from tokenizers import Tokenizer

from detectors.errors import ModelError, first_line
from detectors.fusion.network import CUE_COUNT, FusionNetwork
from detectors.inference.batching import collate
from detectors.inference.difference import from_difference, to_difference
from detectors.inference.hub import load_pretrained
from detectors.inference.int8 import Ranges
from detectors.inference.runtimes import Source
from detectors.manifest import EncoderSource

ENCODER_PREFIX = "encoder."
_RANGE_PREFIX = "range:"


@dataclass(frozen=True)
class Fusion:
    network: FusionNetwork
    tokenizer: Tokenizer
    ranges: Ranges


def save_fusion(network: FusionNetwork, ranges: Ranges, source: EncoderSource, path: Path) -> None:
    pretrained = _untrained(source).network.encoder.state_dict(prefix=ENCODER_PREFIX)
    tensors = to_difference(network.state_dict(), pretrained)
    path.write_bytes(save(tensors | {_RANGE_PREFIX + name: values for name, values in ranges.items()}))


def load_fusion(path: Path, source: EncoderSource) -> Fusion:
    try:
        stored = load_file(path)
    except SafetensorError as error:
        raise ModelError(f"{path} is damaged: {first_line(error)}") from None
    fusion = _untrained(source)
    for name in [name for name in stored if name.startswith(_RANGE_PREFIX)]:
        fusion.ranges[name.removeprefix(_RANGE_PREFIX)] = stored.pop(name)
    fusion.network.load_state_dict(from_difference(stored, fusion.network.encoder.state_dict(prefix=ENCODER_PREFIX)))
    fusion.network.eval()
    return fusion


def fusion_source(path: Path, source: EncoderSource) -> Source:
    fusion = load_fusion(path, source)
    example = collate([fusion.tokenizer.encode(text).ids for text in ("one two three four", "five", "six")])
    example["cues"] = np.zeros((3, CUE_COUNT), dtype=np.float32)
    return Source(fusion.network, fusion.tokenizer, lambda: fusion.ranges, example)


def _untrained(source: EncoderSource) -> Fusion:
    pretrained = load_pretrained(source.name, source.revision, source.max_tokens)
    if pretrained.source.checksum != source.checksum:
        raise ModelError(
            f"the encoder {source.name} is not the one that this model was trained on; restore it or retrain"
        )
    return Fusion(FusionNetwork(pretrained.encoder, pretrained.size), pretrained.tokenizer, {})
