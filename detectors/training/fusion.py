"""Trains the fusion network and saves it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer

from detectors.fusion.network import FusionNetwork
from detectors.fusion.scorer import cue_matrix, token_ids
from detectors.fusion.weights import ENCODER_PREFIX, save_fusion
from detectors.inference.device import Device
from detectors.inference.hub import load_pretrained
from detectors.inference.int8 import observe_ranges
from detectors.manifest import EncoderSource, Logistic
from detectors.model import FUSION_FILE
from detectors.training.examples import Example
from detectors.training.loop import Encoded, OnStep, fine_tune
from detectors.training.options import TrainingOptions

CHECKPOINT_FILE = "checkpoint.safetensors"
_POSTS_FOR_RANGES = 512


def train_fusion(
    train: Sequence[Example],
    validation: Sequence[Example],
    propensity: Logistic,
    options: TrainingOptions,
    device: Device,
    out: Path,
    on_step: OnStep,
) -> EncoderSource:
    pretrained = load_pretrained(options.encoder, options.encoder_revision, options.max_tokens)
    most_engagement = max(example.engagement or 1 for example in train)
    encoded = [_encode(part, pretrained.tokenizer, propensity, most_engagement) for part in (train, validation)]
    torch.manual_seed(options.seed)
    network = FusionNetwork(pretrained.encoder, pretrained.size)
    network.scaler.fit(encoded[0].cues, options.ignored_cues)
    network.to("cuda" if device is Device.CUDA else "cpu")
    fine_tune(network, encoded[0], encoded[1], options, out / CHECKPOINT_FILE, on_step)
    network.cpu()
    # One post at a time, so that padding does not widen the ranges.
    rows = np.random.default_rng(options.seed).permutation(len(train))[:_POSTS_FOR_RANGES]
    ranges = observe_ranges(network, ENCODER_PREFIX, (encoded[0].inputs([row]) for row in rows))
    save_fusion(network, ranges, pretrained.source, out / FUSION_FILE)
    return pretrained.source


def _encode(examples: Sequence[Example], tokenizer: Tokenizer, propensity: Logistic, most_engagement: int) -> Encoded:
    """The propagation target is engagement on a log scale from 0 to 1 where it is known, and the proxy elsewhere."""
    posts = [example.features for example in examples]
    cues = cue_matrix(posts)
    engagement = np.array([np.nan if example.engagement is None else example.engagement for example in examples])
    observed = np.log1p(engagement) / np.log1p(most_engagement)
    propagation = np.where(np.isnan(observed), propensity.probabilities(cues), observed).astype(np.float32)
    labels = np.array([example.misinformation for example in examples], dtype=np.float32)
    return Encoded(token_ids(tokenizer, posts), cues, labels, propagation)
