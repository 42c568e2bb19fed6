"""`tocsin serve` on a large store, with many subscribers, while alerts open."""

import asyncio
import random
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np
import orjson
from playwright.async_api import async_playwright

from benchmarks import processes
from benchmarks.grouping import signed
from benchmarks.report import Figures
from benchmarks.traffic import Traffic
from stream.drivers.embedded.run_folder import STATE_FILE
from stream.records.inputs import Engagement, Post
from stream.records.internal import Received, Scored, Signature, received_of
from stream.settings import Settings
from stream.stages.rank import Rank
from stream.store.database import open_store

_SUBSCRIBERS, _ALERTS, _SECONDS_BETWEEN_ALERTS, _SECONDS_BETWEEN_POLLS = 50, 40, 1.5, 2
_OTHER_REQUESTS = (
    "alerts",
    "rankings",
    "posts?only=flagged&hours=6",
    "posts?hours=6",
    "posts?q=vaccine+dose&hours=6",
    "posts?q=nowhere-to-be-found&hours=6",
    "narratives?q=vaccine",
    "narratives?signal=watched",
)
_SHOWN = "claim => document.querySelector('.queue').textContent.includes(claim)"


def prepare(traffic: Traffic, posts: int, run: Path) -> None:
    """Mixed traffic, with a reply for every fifth post."""

    def records() -> Iterator[dict[str, Any]]:
        draws = random.Random(0)
        for number, text in enumerate(traffic.texts(posts)):
            yield {"id": f"p{number}", "text": text, "author": {"id": f"a{draws.randrange(posts)}"}}
            if number % 5 == 0:
                yield {"kind": "comment", "post_id": f"p{draws.randrange(number + 1)}", "text": text}

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.jsonl").write_bytes(b"".join(orjson.dumps(record) + b"\n" for record in records()))
        processes.finish(processes.start("replay", Path(folder, "in.jsonl"), "--out", run))


def latency(run: Path) -> Figures:
    (template,) = signed(["A probe"])
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(run / STATE_FILE, folder)
        with (
            processes.start("serve", folder, "--port", 0, stdout=subprocess.PIPE) as server,
            closing(open_store(Path(folder, STATE_FILE))) as store,
        ):
            try:
                assert server.stdout
                url, rank = server.stdout.readline().split()[-1].decode(), Rank(store, Settings())
                rank.lists(changed_only=False)
                probes = (_probe(template, number, store.writer().clock or 0) for number in count())
                for name, pages in (("subscribers", 1), ("subscribers that each poll as the page does", _SUBSCRIBERS)):
                    for what, seconds in asyncio.run(_measure(url, rank, probes, pages)).items():
                        yield f"{name}: {what}, p95 ms", round(1000 * np.percentile(seconds, 95))
                yield "server, MB", processes.resident_megabytes(server)[0]
            finally:
                server.terminate()


def _probe(template: Scored, number: int, now: float) -> list[Received | Scored]:
    """A post that opens an alert, with the reach to come first."""
    name = f"probe {number}."
    received = replace(template.received, event=Post(text=name), id=name, time=now)
    score = template.score.model_copy(update={"probability": 1.0})
    reach = replace(received, event=Engagement(post_id=name, likes=10**9 + number * 10**7))
    return [reach, Scored(received, score, Signature(f"probe{number}"))]


async def _measure(
    url: str, rank: Rank, probes: Iterator[list[Received | Scored]], pages: int
) -> dict[str, list[float]]:
    seconds, written = defaultdict[str, list[float]](list), dict[str, float]()
    async with (
        aiohttp.ClientSession(f"{url}/api/", connector=aiohttp.TCPConnector(limit=0)) as client,
        async_playwright() as playwright,
    ):

        async def get(path: str) -> Any:
            started = time.perf_counter()
            async with client.get(path, raise_for_status=True) as response:
                body = await response.read()
            for name in ("any request", *([path] if path in _OTHER_REQUESTS and pages == 1 else [])):
                seconds[name].append(time.perf_counter() - started)
            return body

        async def subscribe() -> None:
            async with client.get("events") as response:
                async for line in response.content:
                    if b'"event_id"' in line:
                        seconds["alert to subscriber"].append(
                            time.perf_counter() - written[orjson.loads(line[6:])["claim"]]
                        )

        async def poll(name: str) -> None:
            await asyncio.sleep(random.uniform(0, _SECONDS_BETWEEN_POLLS))
            while True:
                parts = (f"{part}?narrative_id={name}&limit=6" for part in ("posts", "replies", "reviews"))
                for path in (
                    "narratives?state=open&state=deferred&state=quiet",
                    "health",
                    f"narratives/{name}",
                    *parts,
                ):
                    await get(path)
                await asyncio.sleep(_SECONDS_BETWEEN_POLLS)

        async def ask() -> None:
            while True:
                await get(random.choice(_OTHER_REQUESTS))
                await asyncio.sleep(0.2)

        listed = orjson.loads(await get("narratives?limit=200"))["items"]
        largest = sorted(listed, key=lambda own: -own["post_count"])[:pages]
        page = await (await playwright.chromium.launch(executable_path=shutil.which("chromium"))).new_page()
        await page.goto(url)
        work = [ask(), *(subscribe() for _ in range(_SUBSCRIBERS)), *(poll(own["id"]) for own in largest)]
        async with asyncio.TaskGroup() as group:
            tasks = list(map(group.create_task, work))
            for _ in range(_ALERTS):
                await asyncio.sleep(random.uniform(0.5, 1.5) * _SECONDS_BETWEEN_ALERTS)
                records = next(probes)
                claim = received_of(records[-1]).id
                written[claim] = time.perf_counter()
                await asyncio.to_thread(rank, records)
                await page.wait_for_function(_SHOWN, arg=claim)
                seconds["alert on screen"].append(time.perf_counter() - written[claim])
            for task in tasks:
                task.cancel()
    return dict(sorted(seconds.items()))
