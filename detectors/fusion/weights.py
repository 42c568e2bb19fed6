"""Saves a fusion network and loads it."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from detectors.fusion.network import CUE_COUNT, FusionNetwork
from detectors.inference.batching import collate
from detectors.inference.difference import load_difference, save_difference
from detectors.inference.hub import load_pretrained
from detectors.inference.int8 import Ranges
from detectors.inference.runtimes import Source
from detectors.manifest import EncoderSource

ENCODER_PREFIX = "encoder."


@dataclass(frozen=True)
class Fusion:
    network: FusionNetwork
    tokenizer: Tokenizer
    ranges: Ranges


def save_fusion(network: FusionNetwork, ranges: Ranges, source: EncoderSource, path: Path) -> None:
    pretrained = _untrained(source).network.encoder.state_dict(prefix=ENCODER_PREFIX)
    save_difference(network, pretrained, ranges, path)


def load_fusion(path: Path, source: EncoderSource) -> Fusion:
    fusion = _untrained(source)
    pretrained = fusion.network.encoder.state_dict(prefix=ENCODER_PREFIX)
    return replace(fusion, ranges=load_difference(fusion.network, pretrained, path))


def fusion_source(path: Path, source: EncoderSource) -> Source:
    fusion = load_fusion(path, source)
    example = collate([fusion.tokenizer.encode(text).ids for text in ("one two three four", "five", "six")])
    example["cues"] = np.zeros((3, CUE_COUNT), dtype=np.float32)
    return Source(fusion.network, fusion.tokenizer, lambda: fusion.ranges, example)


def _untrained(source: EncoderSource) -> Fusion:
    pretrained = load_pretrained(source.name, source.revision, source.max_tokens)
    pretrained.source.check_same(source)
    return Fusion(FusionNetwork(pretrained.encoder, pretrained.size), pretrained.tokenizer, {})
