"""Trains ACIM. A batch is a few images with some posts of each, and each image is encoded once."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from more_itertools import chunked, map_reduce
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits
from torch import Tensor, nn
from torch.nn import functional

from detectors.acim.calm import DICTIONARY_SIZE, Calm, FirstLayer, first_layer
from detectors.acim.design import AcimOptions
from detectors.acim.losses import alignment, intervention_terms, total_loss
from detectors.acim.network import AcimNetwork
from detectors.acim.weights import Acim, save_acim, untrained
from detectors.arrays import Floats
from detectors.fusion.scorer import token_ids
from detectors.images.picture import pixels_of
from detectors.inference.batching import Batch, collate
from detectors.inference.device import Device
from detectors.inference.int8 import observe_ranges
from detectors.saved import WEIGHTS_FILE
from detectors.training.checkpoint import fingerprint_of
from detectors.training.examples import Example
from detectors.training.loop import CHECKPOINT_FILE, Course, OnStep, batches_by_length, beside, fit

_PAIRS_FOR_DICTIONARIES, _VECTORS_FOR_A_DICTIONARY, _PAIRS_FOR_RANGES = 48, 8192, 32


class Pairs:
    """Each post with each of its pictures, or alone for a network without images."""

    def __init__(self, examples: Sequence[Example], acim: Acim) -> None:
        self._options, self._pictured = acim.manifest.options, acim.network.image is not None
        pairs = [(own, picture) for own in examples for picture in (own.pictures if self._pictured else [b""])]
        self.token_ids = token_ids(acim.tokenizer, [example.features for example, _ in pairs])
        self.pictures = [picture for _, picture in pairs]
        self.labels = np.array([example.misinformation for example, _ in pairs], np.float32)

    def batches(self, seed: int, *, every_post: bool = False) -> list[list[int]]:
        """A few images have most of the posts, and would otherwise be all that is learnt."""
        if not self._pictured or self._options.posts_an_image is None:
            return batches_by_length(list(map(len, self.token_ids)), self._options.batch_size, seed)
        random, most = Random(seed), None if every_post else self._options.posts_an_image
        by_picture = list(map_reduce(range(len(self.labels)), self.pictures.__getitem__).values())
        chosen = [random.sample(rows, len(rows))[:most] for rows in random.sample(by_picture, len(by_picture))]
        return [[row for rows in own for row in rows] for own in chunked(chosen, self._options.batch_size)]

    def inputs(self, rows: Sequence[int]) -> Batch:
        distinct = list(dict.fromkeys(self.pictures[row] for row in rows))
        return collate([self.token_ids[row] for row in rows]) | {
            "pixels": pixels_of(distinct if self._pictured else []),
            "owners": np.array([distinct.index(self.pictures[row]) for row in rows]),
        }

    def sample(self, count: int) -> list[Batch]:
        """One pair at a time, so that there is no padding."""
        batches = self.batches(self._options.seed)
        rows = {self.pictures[row] or row: row for rows in batches for row in rows}
        return [self.inputs([row]) for row in list(rows.values())[:count]]


def fit_acim(
    train: Sequence[Example],
    validation: Sequence[Example],
    options: AcimOptions,
    device: Device,
    out: Path,
    on_step: OnStep,
) -> Acim:
    torch.manual_seed(options.seed)
    acim = untrained(options)
    network, fitted, held_out = acim.network.to(device.torch_name), Pairs(train, acim), Pairs(validation, acim)
    fill_dictionaries(network, fitted.sample(_PAIRS_FOR_DICTIONARIES * (1 if network.image else 10)), options.seed)

    def loss(rows: list[int], _: float) -> Tensor:
        inputs = beside(network, fitted.inputs(rows) | {"labels": fitted.labels[rows]})
        labels, parts = inputs.pop("labels"), network(**inputs)
        masks = [(network.post, inputs["attention_mask"]), *([(network.image, None)] if network.image else [])]
        layers = [(first_layer(half), mask) for half, mask in masks]
        terms = [intervention_terms(own.intervention, mask) for own, mask in layers if own and own.intervention]
        return total_loss(parts.sum(0), labels, terms, alignment(*parts[1:]) if network.image and terms else 0.0)

    def validation_error() -> float:
        batches = held_out.batches(options.seed)
        logits, labels = _logits(network, held_out, batches), held_out.labels[np.concatenate(batches)]
        return float(functional.binary_cross_entropy_with_logits(logits, torch.from_numpy(labels)))

    content = [(part.token_ids, part.labels.tolist(), list(map(len, part.pictures))) for part in (fitted, held_out)]
    rates, fingerprint = _rates(network, options), fingerprint_of(options, content)
    fit(
        Course(network, rates, fitted.batches, loss, validation_error, fingerprint),
        options,
        out / CHECKPOINT_FILE,
        on_step,
    )
    network.cpu()
    return acim


def save_weights(acim: Acim, train: Sequence[Example], out: Path) -> None:
    batches, network = Pairs(train, acim).sample(_PAIRS_FOR_RANGES), acim.network
    ranges = observe_ranges(network, ("post.encoder.", "image.encoder."), batches)
    save_acim(acim, ranges, out / WEIGHTS_FILE)


def pair_logits(acim: Acim, examples: Sequence[Example]) -> Floats:
    """In full precision, for any variant of the network."""
    pairs = Pairs(examples, acim)
    batches = pairs.batches(0, every_post=True)
    return _logits(acim.network, pairs, batches).numpy()[np.argsort(np.concatenate(batches))]


@torch.no_grad()
def fill_dictionaries(network: AcimNetwork, batches: Sequence[Batch], seed: int) -> None:
    """Each becomes the K-means centres of what its layer is given as keys, on training posts."""
    seen: dict[Calm, list[Tensor]] = {own: [] for own in network.modules() if isinstance(own, Calm)}
    hooks = [own.register_forward_pre_hook(lambda own, given: seen[own].append(given[1].flatten(0, 1))) for own in seen]
    for batch in batches if seen else ():
        network.eval()(**beside(network, batch))
    for hook, (calm, keys) in zip(hooks, seen.items(), strict=True):
        hook.remove()
        vectors = np.random.default_rng(seed).permutation(torch.cat(keys).cpu().numpy())[:_VECTORS_FOR_A_DICTIONARY]
        distinct = len(np.unique(vectors, axis=0))
        # With more threads its sums, and so a resumed run's dictionary, would differ in their last digits.
        with threadpool_limits(1):
            centres = KMeans(min(DICTIONARY_SIZE, distinct), random_state=seed).fit(vectors).cluster_centers_
        calm.dictionary.copy_(torch.from_numpy(np.resize(centres, calm.dictionary.shape)))


@torch.no_grad()
def _logits(network: AcimNetwork, pairs: Pairs, batches: list[list[int]]) -> Tensor:
    return torch.cat([network(**beside(network, pairs.inputs(rows))).sum(0) for rows in batches]).cpu()


def _rates(network: AcimNetwork, options: AcimOptions) -> list[tuple[list[nn.Parameter], float]]:
    for name, parameter in network.named_parameters():
        parameter.requires_grad_(".encoder." not in name or (options.tune_encoders and ".embeddings." not in name))
    for layer in network.modules():
        if isinstance(layer, FirstLayer):
            layer.requires_grad_(True)
    learning = {name: own for name, own in network.named_parameters() if own.requires_grad}
    groups = map_reduce(learning, lambda name: ".encoder." in name, learning.__getitem__)
    rates = {False: options.head_learning_rate, True: options.learning_rate}
    return [(group, rates[in_encoder]) for in_encoder, group in groups.items()]
