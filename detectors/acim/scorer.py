"""Runs a saved ACIM model on whichever device was chosen."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from cachetools import LRUCache
from tokenizers import Tokenizer

from detectors.acim.design import AcimManifest
from detectors.arrays import Floats, sigmoid
from detectors.fusion.scorer import token_ids
from detectors.images.picture import SIDE, pixels_of
from detectors.inference.batching import Runtime, infer, infer_each
from detectors.inference.device import Device
from detectors.inference.memory import recall_or_compute
from detectors.inference.runtimes import Source, open_runtime, prepare
from detectors.saved import WEIGHTS_FILE, load_manifest
from detectors.text.features import TextFeatures

DEFAULT_ACIM = Path(__file__).with_name("default_model")
# 50 MB with the small preset.
_REMEMBERED_IMAGES = 2048
_HALVES = ("post", "image")


class AcimScorer:
    """Nothing is downloaded or compiled until it is needed."""

    def __init__(self, folder: Path, device: Device, threads: int) -> None:
        self.manifest, self.id = load_manifest(folder, AcimManifest)
        self._device, self._threads = device, threads
        self._sources = {
            f"{self.id}-{half}": partial(_source, folder / WEIGHTS_FILE, self.manifest, half) for half in _HALVES
        }
        self._remembered: LRUCache[bytes, tuple[Floats, float]] = LRUCache(_REMEMBERED_IMAGES)

    def prepare(self) -> None:
        for name, source in self._sources.items():
            prepare(name, source, self._device)

    def __call__(self, posts: Sequence[TextFeatures], pictures: Sequence[Sequence[bytes]]) -> Floats:
        """For each post, which needs a picture, the highest probability that one of its pictures is misused."""
        owners = np.repeat(np.arange(len(posts)), list(map(len, pictures)))
        encoded = recall_or_compute(self._remembered, [one for own in pictures for one in own], self._encode, bytes.hex)
        runtime, tokenizer = self._opened[0]
        sequences, patches = token_ids(tokenizer, posts), np.stack([patches for patches, _ in encoded])
        fused, text = infer(runtime, [sequences[owner] for owner in owners], {"patches": patches})
        highest = np.zeros(len(posts))
        np.maximum.at(highest, owners, sigmoid(fused + text + [logit for _, logit in encoded]))
        return highest

    def _encode(self, pictures: list[bytes]) -> Iterator[tuple[Floats, float]]:
        runtime, _ = self._opened[1]
        rows = infer_each(
            runtime, [SIDE] * len(pictures), lambda own: {"pixels": pixels_of([pictures[n] for n in own])}
        )
        return ((patches.copy(), float(logit)) for patches, logit in rows)

    @cached_property
    def _opened(self) -> list[tuple[Runtime, Tokenizer]]:
        return [open_runtime(name, source, self._device, self._threads) for name, source in self._sources.items()]


def _source(weights: Path, manifest: AcimManifest, half: str) -> Source:
    from detectors.acim.weights import half_source

    return half_source(weights, manifest, half)
