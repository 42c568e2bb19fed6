"""Saves a UEEI network with its n-gram model, and loads the network."""

from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save

from detectors.arrays import Array
from detectors.ueei.design import UeeiManifest
from detectors.ueei.network import UeeiNetwork

_NETWORK = "network."


def save_ueei(network: UeeiNetwork, wording: dict[str, Array], path: Path) -> None:
    tensors = {name: own.numpy() for name, own in network.state_dict(prefix=_NETWORK).items()}
    path.write_bytes(save({name: np.ascontiguousarray(own) for name, own in (tensors | wording).items()}))


def load_network(path: Path, manifest: UeeiManifest) -> UeeiNetwork:
    network, stored = UeeiNetwork(manifest.encoder_size, manifest.options), load_file(path)
    network.load_state_dict({name: torch.from_numpy(stored[_NETWORK + name]) for name in network.state_dict()})
    return network.eval()
