"""Saves a training run's state so that it can resume, without pickle."""

from hashlib import blake2b
from pathlib import Path

import torch
from pydantic import BaseModel
from safetensors import safe_open
from safetensors.torch import load_file, save

from detectors.errors import TrainingError

Tensors = dict[str, torch.Tensor]


class Position(BaseModel):
    fingerprint: str
    """Of the examples and options. A run resumes only with the same ones."""
    step: int = 0
    best_error: float | None = None
    epochs_without_gain: int = 0


def fingerprint_of(options: BaseModel, *examples: object) -> str:
    """The examples must show all their content in their `repr`."""
    settings = options.model_dump_json(exclude={"name", "false_alarm_limit"})
    return blake2b(f"{settings}{examples!r}".encode()).hexdigest()


def save_checkpoint(
    path: Path, position: Position, current: Tensors, best: Tensors, optimizer: torch.optim.Optimizer
) -> None:
    tensors = {f"current/{name}": value for name, value in current.items()}
    tensors |= {f"best/{name}": value for name, value in best.items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
    draft = path.with_suffix(".draft")
    draft.write_bytes(save(tensors, metadata={"position": position.model_dump_json()}))
    draft.replace(path)


def load_checkpoint(
    path: Path, fingerprint: str, optimizer: torch.optim.Optimizer
) -> tuple[Position, Tensors, Tensors]:
    """Restores the optimizer, and returns the position, the current weights and the best ones."""
    with safe_open(path, "pt") as file:
        position = Position.model_validate_json(file.metadata()["position"])
    if position.fingerprint != fingerprint:
        raise TrainingError(f"{path} is from a run on other examples or options; delete it, or choose another folder")
    groups: dict[str, Tensors] = {"current": {}, "best": {}}
    state: dict[int, Tensors] = {}
    for key, value in load_file(path).items():
        group, _, name = key.partition("/")
        if group in groups:
            groups[group][name] = value
        else:
            index, _, name = name.partition("/")
            state.setdefault(int(index), {})[name] = value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return position, groups["current"], groups["best"]
