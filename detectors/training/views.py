"""Keeps the frozen encoder's view of each thread on disk, so that epochs and ablations do not read it again."""

from collections.abc import Callable, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import torch
from more_itertools import chunked
from safetensors.numpy import save_file

from detectors.inference.device import Device
from detectors.training.examples import Example
from detectors.training.loop import OnStep
from detectors.ueei.design import Reading
from detectors.ueei.reader import ThreadReader
from detectors.ueei.thread import Thread

_THREADS_AT_ONCE = 64


class EvidenceSource(NamedTuple):
    name: str
    """It changes when the sentences might."""
    find: Callable[[Sequence[str]], Sequence[Sequence[str]]]


NO_EVIDENCE = EvidenceSource("", lambda texts: [()] * len(texts))


def threads_of(examples: Sequence[Example], evidence: EvidenceSource = NO_EVIDENCE) -> list[Thread]:
    found = evidence.find([example.text for example in examples])
    return [Thread(example.text, example.comments, own) for example, own in zip(examples, found, strict=True)]


class Cached(NamedTuple):
    examples: Sequence[Example]
    files: Sequence[Path]


class Views:
    def __init__(self, folder: Path, reading: Reading, evidence: EvidenceSource, device: Device) -> None:
        self._folder, self._evidence = folder, evidence
        self._read = ThreadReader(reading, device, torch.get_num_threads())
        self._salt = reading.model_dump_json() + evidence.name

    def cached(self, examples: Sequence[Example], on_step: OnStep = lambda *_: None) -> Cached:
        """A file for each example, written if it is missing."""
        names = (blake2b(repr((self._salt, own.text, own.comments)).encode(), digest_size=16) for own in examples)
        files = [self._folder / name.hexdigest() for name in names]
        missing = {file: example for file, example in zip(files, examples, strict=True) if not file.exists()}
        self._folder.mkdir(parents=True, exist_ok=True)
        for done, some in enumerate(chunked(missing, _THREADS_AT_ONCE)):
            on_step(done * _THREADS_AT_ONCE, len(missing))
            threads = threads_of([missing[file] for file in some], self._evidence)
            for file, read in zip(some, self._read(threads), strict=True):
                save_file(read.view, draft := file.with_suffix(".draft"))
                draft.replace(file)
        return Cached(examples, files)
