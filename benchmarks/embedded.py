"""`tocsin replay`: start-up, rate beside the peers, and a long run."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks import processes
from benchmarks.report import Figures
from benchmarks.traffic import MIXED_HEALTH_SHARE, Traffic, write_posts

_STREAMS = {"mixed": (MIXED_HEALTH_SHARE, 20_000), "health": (1.0, 6000)}
_PEER_POSTS = {"stock": 192, "tuned": 1024}
_LONG_RUN_HEALTH_SHARE = 0.1


def speed(traffic: Traffic) -> Figures:
    from benchmarks.peers import Peer

    start_up = min(_seconds(list(traffic.texts(20))) for _ in range(3))
    yield "start-up, seconds", start_up
    streams = {name: list(traffic.texts(count, share)) for name, (share, count) in _STREAMS.items()}
    rates = {name: len(texts) / (_seconds(texts) - start_up) for name, texts in streams.items()}
    for name, rate in rates.items():
        yield f"{name}: Tocsin, posts a second", rate
    for kind, count in _PEER_POSTS.items():
        peer = Peer(tuned=kind == "tuned")
        for name, texts in streams.items():
            theirs = peer.posts_a_second(texts[:count])
            yield f"{name}: {kind} peer, posts a second", theirs
            yield f"{name}: Tocsin over {kind}", rates[name] / theirs


def scale(traffic: Traffic, posts: int) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        source = write_posts(traffic.texts(posts, _LONG_RUN_HEALTH_SHARE), Path(folder, "posts.jsonl"))
        times, scored, megabytes = np.array(list(_watch(source, Path(folder, "run")))).T
    tenths = np.interp(np.linspace(scored[0], scored[-1], 11), scored, times)
    rates = (scored[-1] - scored[0]) / 10 / np.diff(tenths)
    yield "first tenth, posts a second", rates[0]
    yield "last tenth, posts a second", rates[-1]
    yield "whole run, posts a second", (scored[-1] - scored[0]) / (times[-1] - times[0])
    yield "largest process after a tenth, MB", megabytes[times <= tenths[1]].max()
    yield "largest process, MB", megabytes.max()


def _seconds(texts: Sequence[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        source = write_posts(texts, Path(folder, "posts.jsonl"))
        started = time.perf_counter()
        processes.finish(processes.start("replay", source, "--out", Path(folder, "run")))
        return time.perf_counter() - started


def _watch(source: Path, out: Path) -> Iterator[tuple[float, int, float]]:
    """Twice a second while scores are written: the time, their number, and the largest process's megabytes."""
    with processes.start("replay", source, "--out", out) as process:
        scores, position, lines = out / "scores.jsonl", 0, 0
        while process.poll() is None:
            time.sleep(0.5)
            if scores.exists() and scores.stat().st_size > position:
                with scores.open("rb") as file:
                    file.seek(position)
                    lines, position = lines + file.read().count(b"\n"), file.tell()
                yield time.perf_counter(), lines, max(processes.resident_megabytes(process), default=0)
        processes.finish(process)
