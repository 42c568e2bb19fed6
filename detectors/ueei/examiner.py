"""Runs a saved UEEI model on whichever device was chosen."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from more_itertools import chunked
from safetensors.numpy import load_file

from detectors.arrays import Array, Floats
from detectors.inference.batching import Runtime, infer_each
from detectors.inference.device import Device
from detectors.inference.runtimes import Source, open_network
from detectors.model import reading_model
from detectors.saved import WEIGHTS_FILE, load_manifest
from detectors.ueei.design import Part, UeeiManifest
from detectors.ueei.fragments import fragments_of
from detectors.ueei.reader import Read, ThreadReader, longest, padded
from detectors.ueei.thread import Assessment, Thread, Voice
from detectors.ueei.wording import wording_logits

DEFAULT_UEEI = Path(__file__).with_name("default_model")
_THREADS_AT_ONCE = 64


class Examiner:
    """Nothing is downloaded or compiled until it is needed."""

    def __init__(self, folder: Path, device: Device, threads: int) -> None:
        self.manifest, self.id = load_manifest(folder, UeeiManifest)
        self._weights, self._device, self._threads = folder / WEIGHTS_FILE, device, threads
        with reading_model(folder, "tocsin train ueei"):
            self._tensors = load_file(self._weights)
        self._read = ThreadReader(self.manifest.options.reading, device, threads)
        self._lengths = longest(self.manifest.options.reading)

    def prepare(self) -> None:
        """Does now what could take minutes on first use."""
        self([Thread("one")])

    def __call__(self, threads: Sequence[Thread]) -> list[Assessment]:
        return [assessment for own in chunked(threads, _THREADS_AT_ONCE) for assessment in self._assess(own)]

    def _assess(self, threads: list[Thread]) -> list[Assessment]:
        if Part.EX3 in self.manifest.options.without:
            threads = [own._replace(evidence=()) for own in threads]
        if not self.manifest.reads_comments:
            threads = [own._replace(comments=()) for own in threads]
        read = self._read(threads)
        # Beside the encoder this network is cheap, so it has one shape.
        lengths = [sum(self._lengths.values())] * len(read)
        outputs = infer_each(self._runtime, lengths, lambda own: padded([read[n].view for n in own], self._lengths))
        logits = np.column_stack([[logit for logit, *_ in outputs], wording_logits(threads, self._tensors)])
        probabilities = self.manifest.blend.probabilities(logits).tolist()
        return [_explained(*own) for own in zip(probabilities, read, outputs, strict=True)]

    @cached_property
    def _runtime(self) -> Runtime:
        return open_network(self.id, self._source, self._device, self._threads)

    def _source(self) -> Source:
        from detectors.ueei.weights import load_network

        example = padded([own.view for own in self._read([Thread("one"), Thread("two")])], self._lengths)
        return Source(load_network(self._weights, self.manifest), None, dict, example)


def _explained(probability: float, read: Read, outputs: tuple[Array, ...]) -> Assessment:
    _, content, viewpoints, evidence = outputs
    # The first row is that of all the comments together.
    shares = _shares(viewpoints[1 : 1 + len(read.viewpoints)])
    voices = [Voice(*own, weight) for own, weight in zip(read.viewpoints, shares, strict=True)]
    sentences = np.split(evidence, np.cumsum(read.sentence_lengths, dtype=int))[:-1]
    return Assessment(
        round(probability, 4),
        fragments_of(read.text, read.spans, content),
        sorted(voices, key=lambda own: -own.weight),
        sorted(enumerate(_shares(np.array([own.sum() for own in sentences]))), key=lambda own: -own[1]),
    )


def _shares(weights: Floats) -> list[float]:
    return [round(float(weight / max(weights.sum(), 1e-9)), 3) for weight in weights]
