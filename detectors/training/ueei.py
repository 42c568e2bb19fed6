"""Trains UEEI's network on cached views, fits its n-gram model, and blends the two."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from more_itertools import chunked
from safetensors.numpy import load_file
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn import functional

from detectors.arrays import Array, Floats, sigmoid
from detectors.inference.batching import Batch
from detectors.inference.device import Device
from detectors.training.calibration import fit_logistic
from detectors.training.checkpoint import fingerprint_of
from detectors.training.examples import Example
from detectors.training.loop import CHECKPOINT_FILE, Course, OnStep, batches_by_length, beside, fit
from detectors.training.views import Cached, threads_of
from detectors.ueei.design import Part, UeeiManifest, UeeiOptions
from detectors.ueei.network import UeeiNetwork
from detectors.ueei.reader import lacking, padded
from detectors.ueei.wording import wording_counts, wording_logits, wording_rarities, wording_vectors

# In a stream, a post is often examined before it has comments, or with no index.
_SHARE_HIDDEN = 0.15


class Ueei(NamedTuple):
    network: UeeiNetwork
    wording: dict[str, Array]
    manifest: UeeiManifest
    validated: Floats
    """The validation posts' probabilities, from before the n-gram model was fitted again with them."""

    def blended(self, from_network: Floats, examples: Sequence[Example]) -> Floats:
        return self.manifest.blend.logits(_both(from_network, self.wording, examples))


def fit_ueei(
    train: Cached, validation: Cached, options: UeeiOptions, device: Device, out: Path, on_step: OnStep
) -> Ueei:
    torch.manual_seed(options.seed)
    encoder_size = load_file(train.files[0])["content"].shape[1]
    network = UeeiNetwork(encoder_size, options).to(device.torch_name)
    sizes, labels = _sizes(train), _labels(train.examples)

    def loss(rows: list[int], _: float) -> Tensor:
        inputs = beside(network, _inputs(train, rows, options, _SHARE_HIDDEN) | {"labels": labels[rows]})
        truth = inputs.pop("labels")
        return functional.binary_cross_entropy_with_logits(network(**inputs)[0], truth)

    def validation_error() -> float:
        """The Brier score, which minds overconfidence less than the loss does. The blend removes that."""
        return float(
            np.mean((sigmoid(network_logits(network, validation, options)) - _labels(validation.examples)) ** 2)
        )

    content = [([own.name for own in part.files], _labels(part.examples).tolist()) for part in (train, validation)]
    course = Course(
        network,
        [(list(network.parameters()), options.learning_rate)],
        lambda seed: batches_by_length(sizes, options.batch_size, seed),
        loss,
        validation_error,
        fingerprint_of(options, content),
    )
    fit(course, options, out / CHECKPOINT_FILE, on_step)
    unseen = _both(network_logits(network, validation, options), _fit_wording(train.examples), validation.examples)
    blend, commented = fit_logistic(unseen, _labels(validation.examples)), any(own.comments for own in train.examples)
    manifest = UeeiManifest(options=options, encoder_size=encoder_size, reads_comments=commented, blend=blend)
    return Ueei(
        network.cpu(), _fit_wording([*train.examples, *validation.examples]), manifest, blend.probabilities(unseen)
    )


@torch.no_grad()
def network_logits(network: UeeiNetwork, threads: Cached, options: UeeiOptions) -> Floats:
    logits = np.zeros(len(threads.files), np.float32)
    for rows in chunked(np.argsort(_sizes(threads)).tolist(), options.batch_size):
        logits[rows] = network(**beside(network, _inputs(threads, rows, options)))[0].cpu().numpy()
    return logits


def _inputs(threads: Cached, rows: Sequence[int], options: UeeiOptions, share_hidden: float = 0.0) -> Batch:
    views = []
    for row, (of_comments, of_evidence) in zip(rows, torch.rand(len(rows), 2) < share_hidden, strict=True):
        hidden = ["viewpoints", "comments"] if of_comments else []
        hidden += ["evidence"] if of_evidence or Part.EX3 in options.without else []
        views.append(lacking(load_file(threads.files[row]), *hidden))
    return padded(views)


def _sizes(threads: Cached) -> list[int]:
    return [file.stat().st_size for file in threads.files]


def _labels(examples: Sequence[Example]) -> Floats:
    return np.array([example.misinformation for example in examples], np.float32)


def _both(from_network: Floats, wording: dict[str, Array], examples: Sequence[Example]) -> Floats:
    return np.column_stack([from_network, wording_logits(threads_of(examples), wording)])


def _fit_wording(examples: Sequence[Example]) -> dict[str, Array]:
    counts = wording_counts(threads_of(examples))
    rarities = wording_rarities(counts)
    fitted = LogisticRegression(C=10, solver="liblinear", dual=True, max_iter=1000, random_state=0)
    fitted.fit(wording_vectors(counts, rarities), _labels(examples))
    halved = {"rarities": np.stack(rarities), "weights": fitted.coef_[0]}
    return {name: values.astype(np.float16) for name, values in halved.items()} | {"bias": fitted.intercept_}
