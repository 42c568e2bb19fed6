"""Chooses where networks run."""

from ctypes.util import find_library
from enum import StrEnum

from detectors.errors import ModelError


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CPU_FP32 = "cpu-fp32"
    CUDA = "cuda"

    @property
    def torch_name(self) -> str:
        return "cuda" if resolve_device(self) is Device.CUDA else "cpu"


def resolve_device(wanted: Device) -> Device:
    if wanted not in (Device.AUTO, Device.CUDA):
        return wanted
    if _has_gpu():
        return Device.CUDA
    if wanted is Device.CUDA:
        raise ModelError("device is 'cuda', but PyTorch finds no GPU; check the NVIDIA driver, or use 'auto'")
    return Device.CPU


def _has_gpu() -> bool:
    # Importing PyTorch takes seconds, so a machine without the driver never does.
    if not (find_library("cuda") or find_library("nvcuda")):
        return False
    import torch

    return torch.cuda.is_available()
