"""`tocsin worker`: its rate, the cost of each stage, and latency and memory under a steady load."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import orjson
from sqlalchemy import make_url

from benchmarks import processes
from benchmarks.deployment import Deployment, deployed
from benchmarks.report import Figures
from benchmarks.traffic import Traffic
from stream.drivers.kafka.reader import read
from stream.drivers.kafka.topics import Stage, Topic

_WARM_UP_POSTS, _TIMED_POSTS = 10_000, 30_000
_TICKS_A_SECOND, _TICKS_A_PROBE = 20, 5
# Three copies of this open an alert, and the number makes each a new narrative.
_PROBE = "The covid vaccine is an experimental gene therapy designed for depopulation, probe {}"
# Posts are still compared, but none is alike enough to join another.
_KEPT_APART = {"TOCSIN_NARRATIVE_LIKENESS": "2"}


def throughput(traffic: Traffic) -> Figures:
    with deployed(",".join(Stage)) as deployment:
        texts = _warmed_up(deployment, traffic)
        started = time.perf_counter()
        deployment.send(texts)
        deployment.drain()
        rate = _TIMED_POSTS / (time.perf_counter() - started)
    yield "Kafka: posts a second", rate
    from benchmarks.peers import Peer

    theirs = Peer(tuned=True).posts_a_second(list(traffic.texts(1024)))
    yield "tuned peer, posts a second", theirs
    yield "Kafka over tuned", rate / theirs


def stage_costs(traffic: Traffic) -> Figures:
    """With a worker for each stage. The broker and PostgreSQL must be on this machine."""
    with deployed(*Stage) as deployment:
        texts, settings = _warmed_up(deployment, traffic), deployment.settings
        parts = {str(stage): worker.pid for stage, worker in zip(Stage, deployment.workers, strict=True)}
        parts["broker"] = processes.listener(int(str(settings.brokers).rpartition(":")[2]))
        if settings.database:
            parts["store"] = processes.listener(make_url(settings.database.get_secret_value()).port or 5432)
        before = {name: processes.processor_seconds(number) for name, number in parts.items()}
        deployment.send(texts)
        deployment.drain()
        for name, number in parts.items():
            own, whole = (processes.processor_seconds(number) - before[name]) * 1000 / _TIMED_POSTS
            yield f"{name}: core-ms a post", whole
            if name in (Stage.FEATURES, Stage.DETECT):
                yield f"{name}: of which in the agent's process", own


def steady(traffic: Traffic, rate: int, minutes: float) -> Figures:
    ticks, sent_at, megabytes = round(minutes * 60 * _TICKS_A_SECOND), {}, []
    with deployed(",".join(Stage), variables=_KEPT_APART) as deployment, ThreadPoolExecutor(1) as thread:
        texts = _warmed_up(deployment, traffic, more=round(rate * minutes * 60))
        opening = thread.submit(_openings, deployment, len(range(0, ticks, _TICKS_A_PROBE)))
        started = time.perf_counter()
        for tick in range(ticks):
            due = started + tick / _TICKS_A_SECOND
            time.sleep(max(0, due - time.perf_counter()))
            posts = list(islice(texts, (tick + 1) * rate // _TICKS_A_SECOND - tick * rate // _TICKS_A_SECOND))
            if tick % _TICKS_A_PROBE == 0:
                # From when it was due, so that a sender that falls behind hides no delay.
                sent_at[_PROBE.format(tick)] = due
                posts += [_PROBE.format(tick)] * 3
            deployment.send(posts)
            if tick % (5 * _TICKS_A_SECOND) == 0:
                megabytes.append(sum(processes.resident_megabytes(deployment.workers[0])))
        opened_at = opening.result()
    latencies = [opened_at[claim] - due for claim, due in sent_at.items()]
    yield "alerts timed", len(latencies)
    for percentile in (50, 99, 100):
        yield f"post to alert, percentile {percentile}, seconds", float(np.percentile(latencies, percentile))
    for fifth, sizes in enumerate(np.array_split(megabytes, 5), 1):
        yield f"worker and its processes in fifth {fifth}, MB", sizes.max()


def _warmed_up(deployment: Deployment, traffic: Traffic, more: int = _TIMED_POSTS) -> Iterator[str]:
    texts = traffic.texts(_WARM_UP_POSTS + more)
    deployment.send(islice(texts, _WARM_UP_POSTS))
    deployment.drain()
    return texts


def _openings(deployment: Deployment, probes: int) -> dict[str, float]:
    opened_at: dict[str, float] = {}
    starts = {partition: start for partition, (start, _) in deployment.cluster.edges(Topic.ALERTS).items()}
    for batch in read(deployment.settings, starts):
        for claim in (orjson.loads(message.value)["claim"] for message in batch):
            if claim.startswith(_PROBE.format("")):
                opened_at.setdefault(claim, time.perf_counter())
        if len(opened_at) == probes:
            break
    return opened_at
