"""Fine-tunes the fusion network, with staged unfreezing, and saves it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import average_precision_score
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from detectors.arrays import Floats
from detectors.fusion.network import FusionNetwork
from detectors.fusion.scorer import cue_matrix, token_ids
from detectors.fusion.weights import ENCODER_PREFIX, save_fusion
from detectors.inference.batching import Batch, collate
from detectors.inference.device import Device
from detectors.inference.hub import Pretrained, encoder_layers, load_pretrained
from detectors.inference.int8 import observe_ranges
from detectors.manifest import EncoderSource, Logistic
from detectors.model import FUSION_FILE
from detectors.training.checkpoint import fingerprint_of
from detectors.training.examples import Example
from detectors.training.loop import CHECKPOINT_FILE, Course, OnStep, batches_by_length, beside, fit
from detectors.training.options import TrainingOptions

HEAD_LEARNING_RATE = 1e-3
_PROPAGATION_LOSS_WEIGHT = 0.5
# The corpora's labels are noisy, and a model pushed to certainty on them generalises worse.
_LABEL_SMOOTHING = 0.02
# Shares of all steps: the new layers train alone, then with the encoder's top half, then with all of it.
_UNFREEZE_TOP, _UNFREEZE_ALL = 0.02, 0.05
_POSTS_FOR_RANGES = 512


@dataclass(frozen=True)
class Encoded:
    token_ids: list[list[int]]
    cues: Floats
    labels: Floats
    propagation: Floats

    def inputs(self, rows: Sequence[int]) -> Batch:
        return collate([self.token_ids[row] for row in rows]) | {"cues": self.cues[rows]}

    def batches(self, size: int, seed: int) -> list[list[int]]:
        return batches_by_length(list(map(len, self.token_ids)), size, seed)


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
    encoded = [encode(part, pretrained.tokenizer, propensity, most_engagement) for part in (train, validation)]
    network = fine_tune(pretrained, encoded[0], encoded[1], options, device, out, on_step)
    # One post at a time, so that padding does not widen the ranges.
    rows = np.random.default_rng(options.seed).permutation(len(train))[:_POSTS_FOR_RANGES]
    ranges = observe_ranges(network, ENCODER_PREFIX, (encoded[0].inputs([row]) for row in rows))
    save_fusion(network, ranges, pretrained.source, out / FUSION_FILE)
    return pretrained.source


def encode(examples: Sequence[Example], tokenizer: Tokenizer, propensity: Logistic, most_engagement: int) -> Encoded:
    """The propagation target is engagement on a log scale from 0 to 1 where it is known, and the proxy elsewhere."""
    posts = [example.features for example in examples]
    cues = cue_matrix(posts)
    engagement = np.array([np.nan if example.engagement is None else example.engagement for example in examples])
    observed = np.log1p(engagement) / np.log1p(most_engagement)
    propagation = np.where(np.isnan(observed), propensity.probabilities(cues), observed).astype(np.float32)
    labels = np.array([example.misinformation for example in examples], dtype=np.float32)
    return Encoded(token_ids(tokenizer, posts), cues, labels, propagation)


def fine_tune(
    pretrained: Pretrained,
    train: Encoded,
    validation: Encoded,
    options: TrainingOptions,
    device: Device,
    out: Path,
    on_step: OnStep,
) -> FusionNetwork:
    torch.manual_seed(options.seed)
    network = FusionNetwork(pretrained.encoder, pretrained.size)
    network.scaler.fit(train.cues, options.ignored_cues)
    network.to(device.torch_name)
    layers = encoder_layers(network.encoder)
    # Embeddings stay frozen: they are half of a small encoder, and few of their rows would see any data.
    network.encoder.requires_grad_(False)
    heads = [parameter for parameter in network.parameters() if parameter.requires_grad]

    def loss(rows: list[int], progress: float) -> Tensor:
        _unfreeze(layers, progress)
        logits, propagation, _ = network(**beside(network, train.inputs(rows)))
        targets = beside(network, {"labels": train.labels[rows], "spread": train.propagation[rows]})
        return total_loss(logits, propagation, **targets)

    def validation_error() -> float:
        """One less the average precision. The loss would punish overconfidence, which calibration removes anyway."""
        batches = validation.batches(options.batch_size, options.seed)
        logits = torch.cat([network(**beside(network, validation.inputs(rows)))[0] for rows in batches]).cpu()
        return 1 - float(average_precision_score(validation.labels[np.concatenate(batches)], logits))

    course = Course(
        network,
        [(heads, HEAD_LEARNING_RATE), (list(layers.parameters()), options.learning_rate)],
        lambda seed: train.batches(options.batch_size, seed),
        loss,
        validation_error,
        fingerprint_of(options, *((part.token_ids, part.labels.tolist()) for part in (train, validation))),
    )
    fit(course, options, out / CHECKPOINT_FILE, on_step)
    return network.cpu()


def total_loss(logits: Tensor, propagation: Tensor, labels: Tensor, spread: Tensor) -> Tensor:
    smoothed = _LABEL_SMOOTHING + labels * (1 - 2 * _LABEL_SMOOTHING)
    classification_loss = functional.binary_cross_entropy_with_logits(logits, smoothed)
    return classification_loss + _PROPAGATION_LOSS_WEIGHT * functional.mse_loss(propagation, spread)


def _unfreeze(layers: nn.ModuleList, progress: float) -> None:
    for depth, layer in enumerate(layers):
        layer.requires_grad_(progress >= (_UNFREEZE_TOP if depth >= len(layers) // 2 else _UNFREEZE_ALL))
