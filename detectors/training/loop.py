"""Trains any of the networks: AdamW, warm-up, early stopping and checkpoints."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import structlog
import torch
from torch import Tensor, nn

from detectors.inference.batching import Batch
from detectors.training.checkpoint import Position, Tensors, load_checkpoint, save_checkpoint
from detectors.training.options import Schedule

log = structlog.get_logger()

CHECKPOINT_FILE = "checkpoint.safetensors"
_WARM_UP = 0.1
# Batches are cut from pools sorted by length: little padding, yet a new mix every epoch.
_BATCHES_A_POOL = 100
_SECONDS_BETWEEN_CHECKPOINTS = 180

OnStep = Callable[[int, int], None]
"""Hears of the steps done and the steps planned."""


@dataclass(frozen=True)
class Course:
    """What differs from one network to the next."""

    network: nn.Module
    rates: Sequence[tuple[Sequence[nn.Parameter], float]]
    """The parameters to train, in groups, each with its highest learning rate."""
    batches: Callable[[int], list[list[int]]]
    """From a seed to an epoch's rows. Every epoch has as many batches."""
    loss: Callable[[list[int], float], Tensor]
    """Of some rows, at some share of the planned steps."""
    validation_error: Callable[[], float]
    fingerprint: str


def fit(course: Course, schedule: Schedule, checkpoint: Path, on_step: OnStep) -> None:
    """Leaves the network with the weights of its best epoch. Resumes from `checkpoint` if it exists."""
    network, wanted = course.network, {id(parameter) for group, _ in course.rates for parameter in group}
    trained = {name: parameter for name, parameter in network.named_parameters() if id(parameter) in wanted}
    optimizer = torch.optim.AdamW([{"params": list(group)} for group, _ in course.rates], fused=True)

    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    position, best = Position(fingerprint=course.fingerprint), _copy(trained)
    if checkpoint.exists():
        position, current, best = load_checkpoint(checkpoint, position.fingerprint, optimizer)
        network.load_state_dict(current, strict=False)
        log.info("resuming", step=position.step)

    steps_an_epoch = len(course.batches(schedule.seed))
    planned, saved_at = steps_an_epoch * schedule.epochs, time.monotonic()
    while position.step < planned and position.epochs_without_gain < schedule.patience:
        epoch, done = divmod(position.step, steps_an_epoch)
        network.train()
        for rows in course.batches(schedule.seed + epoch)[done:]:
            # Seeding each step makes a resumed run match an unbroken one.
            torch.manual_seed(schedule.seed + position.step)
            for group, (_, rate) in zip(optimizer.param_groups, course.rates, strict=True):
                group["lr"] = rate * _share_of_rate(position.step, planned)
            course.loss(rows, position.step / planned).backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            position.step += 1
            epoch_ended = position.step % steps_an_epoch == 0
            if epoch_ended and _improved(position, course, epoch):
                best = _copy(trained)
            if epoch_ended or time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
                save_checkpoint(checkpoint, position, _copy(trained), best, optimizer)
                saved_at = time.monotonic()
            on_step(position.step, planned)
    network.load_state_dict(best, strict=False)
    network.eval()


def batches_by_length(lengths: Sequence[int], size: int, seed: int) -> list[list[int]]:
    random = np.random.default_rng(seed)
    order = random.permutation(len(lengths)).tolist()
    batches = []
    for start in range(0, len(order), size * _BATCHES_A_POOL):
        pool = sorted(order[start : start + size * _BATCHES_A_POOL], key=lengths.__getitem__)
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    return [batches[index] for index in random.permutation(len(batches))]


def beside(network: nn.Module, batch: Batch) -> Tensors:
    """The batch on the network's device."""
    device = next(network.parameters()).device
    return {name: torch.from_numpy(values).to(device) for name, values in batch.items()}


def _share_of_rate(step: int, planned: int) -> float:
    return min(1.0, (step + 1) / (_WARM_UP * planned), (planned - step) / ((1 - _WARM_UP) * planned))


def _improved(position: Position, course: Course, epoch: int) -> bool:
    course.network.eval()
    with torch.no_grad():
        error = course.validation_error()
    improved = position.best_error is None or error < position.best_error
    log.info("epoch finished", epoch=epoch + 1, validation_error=round(error, 4), best_so_far=improved)
    if improved:
        position.best_error, position.epochs_without_gain = error, 0
    else:
        position.epochs_without_gain += 1
    return improved


def _copy(parameters: dict[str, nn.Parameter]) -> Tensors:
    return {name: parameter.detach().to("cpu", copy=True) for name, parameter in parameters.items()}
