"""Fine-tunes the fusion network: AdamW, warm-up, staged unfreezing, early stopping and checkpoints."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

import numpy as np
import structlog
import torch
from sklearn.metrics import average_precision_score
from torch import Tensor, nn
from torch.nn import functional

from detectors.arrays import Floats
from detectors.fusion.network import FusionNetwork
from detectors.inference.batching import Batch, collate
from detectors.training.checkpoint import Position, Tensors, load_checkpoint, save_checkpoint
from detectors.training.options import TrainingOptions

log = structlog.get_logger()

_HEAD_LEARNING_RATE = 1e-3
_PROPAGATION_LOSS_WEIGHT = 0.5
# The corpora's labels are noisy, and a model pushed to certainty on them generalises worse.
_LABEL_SMOOTHING = 0.02
# Shares of all steps: the new layers train alone, then with the encoder's top half, then with all of it.
_UNFREEZE_TOP, _UNFREEZE_ALL, _WARM_UP = 0.02, 0.05, 0.1
# Batches are cut from pools sorted by length: little padding, yet a new mix every epoch.
_BATCHES_A_POOL = 100
_SECONDS_BETWEEN_CHECKPOINTS = 180

OnStep = Callable[[int, int], None]
"""Hears of the steps done and the steps planned."""


@dataclass(frozen=True)
class Encoded:
    token_ids: list[list[int]]
    cues: Floats
    labels: Floats
    propagation: Floats

    def inputs(self, rows: Sequence[int]) -> Batch:
        return collate([self.token_ids[row] for row in rows]) | {"cues": self.cues[rows]}

    def batches(self, size: int, seed: int) -> list[list[int]]:
        random = np.random.default_rng(seed)
        order = random.permutation(len(self.token_ids)).tolist()
        batches = []
        for start in range(0, len(order), size * _BATCHES_A_POOL):
            pool = sorted(order[start : start + size * _BATCHES_A_POOL], key=lambda row: len(self.token_ids[row]))
            batches += [pool[first : first + size] for first in range(0, len(pool), size)]
        return [batches[index] for index in random.permutation(len(batches))]


def fine_tune(
    network: FusionNetwork,
    train: Encoded,
    validation: Encoded,
    options: TrainingOptions,
    checkpoint: Path,
    on_step: OnStep,
) -> None:
    """Leaves the network with the weights of its best epoch. Resumes from `checkpoint` if it exists."""
    layers = _encoder_layers(network.encoder)
    # Embeddings stay frozen: they are half of a small encoder, and few of their rows would see any data.
    network.encoder.requires_grad_(False)
    heads = [parameter for parameter in network.parameters() if parameter.requires_grad]
    layers.requires_grad_(True)
    trained = {name: parameter for name, parameter in network.named_parameters() if parameter.requires_grad}
    rates = (_HEAD_LEARNING_RATE, options.learning_rate)
    optimizer = torch.optim.AdamW([{"params": heads}, {"params": list(layers.parameters())}], fused=True)

    position, best = Position(fingerprint=_fingerprint(train, validation, options)), _copy(trained)
    if checkpoint.exists():
        position, current, best = load_checkpoint(checkpoint, position.fingerprint, optimizer)
        network.load_state_dict(current, strict=False)
        log.info("resuming", step=position.step)

    steps_an_epoch = len(train.batches(options.batch_size, options.seed))
    planned, saved_at = steps_an_epoch * options.epochs, time.monotonic()
    while position.step < planned and position.epochs_without_gain < options.patience:
        epoch, done = divmod(position.step, steps_an_epoch)
        network.train()
        for rows in train.batches(options.batch_size, options.seed + epoch)[done:]:
            # Seeding each step makes a resumed run match an unbroken one.
            torch.manual_seed(options.seed + position.step)
            _unfreeze(layers, position.step / planned)
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * _schedule(position.step, planned)
            _loss(network, train, rows).backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            position.step += 1
            epoch_ended = position.step % steps_an_epoch == 0
            if epoch_ended and _improved(position, _validation_error(network, validation, options), epoch):
                best = _copy(trained)
            if epoch_ended or time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
                save_checkpoint(checkpoint, position, _copy(trained), best, optimizer)
                saved_at = time.monotonic()
            on_step(position.step, planned)
    network.load_state_dict(best, strict=False)
    network.eval()


def _encoder_layers(encoder: nn.Module) -> nn.ModuleList:
    """The stack of transformer blocks, whatever the architecture calls it."""
    stacks = [module for module in encoder.modules() if isinstance(module, nn.ModuleList)]
    return max(stacks, key=lambda stack: sum(parameter.numel() for parameter in stack.parameters()))


def _unfreeze(layers: nn.ModuleList, progress: float) -> None:
    for depth, layer in enumerate(layers):
        layer.requires_grad_(progress >= (_UNFREEZE_TOP if depth >= len(layers) // 2 else _UNFREEZE_ALL))


def _schedule(step: int, planned: int) -> float:
    return min(1.0, (step + 1) / (_WARM_UP * planned), (planned - step) / ((1 - _WARM_UP) * planned))


def _forward(network: FusionNetwork, examples: Encoded, rows: list[int]) -> tuple[Tensor, Tensor]:
    device = network.classification.weight.device
    inputs = {name: torch.from_numpy(values).to(device) for name, values in examples.inputs(rows).items()}
    logits, propagation, _ = network(**inputs)
    return logits, propagation


def _loss(network: FusionNetwork, examples: Encoded, rows: list[int]) -> Tensor:
    logits, propagation = _forward(network, examples, rows)
    labels, spread = (torch.from_numpy(own[rows]).to(logits.device) for own in (examples.labels, examples.propagation))
    smoothed = _LABEL_SMOOTHING + labels * (1 - 2 * _LABEL_SMOOTHING)
    classification_loss = functional.binary_cross_entropy_with_logits(logits, smoothed)
    return classification_loss + _PROPAGATION_LOSS_WEIGHT * functional.mse_loss(propagation, spread)


def _validation_error(network: FusionNetwork, validation: Encoded, options: TrainingOptions) -> float:
    """One less the average precision. The loss would punish overconfidence, which calibration removes anyway."""
    network.eval()
    batches = validation.batches(options.batch_size, options.seed)
    with torch.no_grad():
        logits = torch.cat([_forward(network, validation, rows)[0] for rows in batches]).cpu().numpy()
    return 1 - float(average_precision_score(validation.labels[np.concatenate(batches)], logits))


def _improved(position: Position, error: float, epoch: int) -> bool:
    improved = position.best_error is None or error < position.best_error
    log.info("epoch finished", epoch=epoch + 1, average_precision=round(1 - error, 4), best_so_far=improved)
    if improved:
        position.best_error, position.epochs_without_gain = error, 0
    else:
        position.epochs_without_gain += 1
    return improved


def _copy(parameters: dict[str, nn.Parameter]) -> Tensors:
    return {name: parameter.detach().to("cpu", copy=True) for name, parameter in parameters.items()}


def _fingerprint(train: Encoded, validation: Encoded, options: TrainingOptions) -> str:
    digest = blake2b(options.model_dump_json(exclude={"name", "false_alarm_limit"}).encode())
    for examples in (train, validation):
        digest.update(repr(examples.token_ids).encode() + examples.labels.tobytes())
    return digest.hexdigest()
