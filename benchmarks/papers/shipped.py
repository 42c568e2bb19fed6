"""The UEEI and ACIM models that ship: false alarms on ordinary traffic, and speed beside their plain fp32 form."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from more_itertools import unique_everseen

from benchmarks.accuracy import ordinary_test_posts
from benchmarks.report import Figures
from detectors.acim.scorer import DEFAULT_ACIM, AcimScorer
from detectors.inference.device import Device
from detectors.kinds import Kind
from detectors.training import context_corpora, corpora
from detectors.training.examples import Example, text_key
from detectors.ueei.examiner import DEFAULT_UEEI, Examiner
from detectors.ueei.thread import Thread
from stream.evaluation import load_candidate
from stream.settings import Settings

_POSTS_A_SOURCE, _TIMED = 400, 48


def false_alarms(data: Path, excluded: Collection[str]) -> Figures:
    """No corpus has everyday posts with images, so ACIM gets everyday words beside honestly used news photographs."""
    headlines = [own for own in corpora.ordinary(data, "health_news") if text_key(own.text) in excluded]
    health = list(corpora.constraint(data, corpora.CONSTRAINT_FILES[2:]))
    ordinary = ordinary_test_posts(data)
    sources = [[own for own in ordinary if own.source == source] for source in ("goemotions", "tweeteval everyday")]
    samples = [Random(0).sample(own, min(len(own), _POSTS_A_SOURCE)) for own in (*sources, headlines, health)]
    official = list(context_corpora.mediaeval(data, "test"))
    honest = list(unique_everseen(own.pictures for own in official if not own.misinformation))
    pictured = [replace(own, pictures=honest[number % len(honest)]) for number, own in enumerate(samples[1])]
    posts = {Kind.UEEI: [own for sample in samples for own in sample], Kind.ACIM: [*pictured, *official]}
    for kind, examples in posts.items():
        for source, metrics in load_candidate(kind, Settings()).by_source(examples).items():
            figures = {name: getattr(metrics, name) for name in ("false_alarms", "accuracy")}
            yield from ((f"{kind}, {source}: {name}", value) for name, value in figures.items() if value is not None)


def inference_speed(data: Path) -> Figures:
    """On one core, with no text or image twice. The plain form is the same model, batched, in PyTorch."""
    torch.set_num_threads(1)
    sentences = [own.text for own in corpora.ordinary(data, "covidfact")]
    threads = [
        Thread(own.text, own.comments, sentences[3 * number : 3 * number + 3])
        for number, own in enumerate(Random(0).sample(list(context_corpora.pheme(data)), _TIMED + 1))
    ]
    pictured = list(unique_everseen(context_corpora.mediaeval(data, "test"), lambda own: own.pictures))[: _TIMED + 1]

    def ueei(device: Device) -> Callable[[Sequence[Thread]], Sequence[float]]:
        examine = Examiner(DEFAULT_UEEI, device, 1)
        return lambda some: [own.probability for own in examine(some)]

    def acim(device: Device) -> Callable[[Sequence[Example]], Sequence[float]]:
        score = AcimScorer(DEFAULT_ACIM, device, 1)
        return lambda some: list(score([own.features for own in some], [own.pictures for own in some]))

    for name, load, items in (("UEEI", ueei, threads), ("ACIM", acim, pictured)):
        (rate, ours), (plain_rate, plain) = (_timed(load(device), items) for device in (Device.CPU, Device.CPU_FP32))
        yield f"{name}: posts a second", rate
        yield f"{name} in fp32: posts a second", plain_rate
        yield f"{name}: times fp32", rate / plain_rate
        yield f"{name}: mean change in probability", float(np.abs(np.subtract(ours, plain)).mean())


def _timed(judge: Callable[[Any], Sequence[float]], items: Sequence[Any]) -> tuple[float, Sequence[float]]:
    judge(items[:1])
    started = time.perf_counter()
    probabilities = judge(items[1:])
    return len(probabilities) / (time.perf_counter() - started), probabilities
