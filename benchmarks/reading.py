"""What reading costs, in processor time so that other work on the machine matters little."""

import csv
import gzip
import tempfile
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import orjson
import psutil
from more_itertools import chunked, ilen

from benchmarks.report import Figures
from stream.sources.files import read_files
from stream.sources.rows import ReadOptions

_PUBLISHED = {
    "Constraint": "constraint",
    "MediaEval": "mediaeval/posts_2016_dev.tsv.xz",
    "PHEME": "pheme/ottawashooting.jsonl.xz",
    "Weibo CED": "weibo_ced",
    "RumourEval": "rumoureval",
    "Twitter v1.1": "formats/twitter/v1_500_tweets.jsonl.xz",
}
_SCORED_POSTS, _POSTS_A_BATCH = 2048, 256
_START, _STEP = datetime(2024, 3, 13, tzinfo=UTC), timedelta(seconds=1)

Records = Sequence[dict[str, Any]]


def reading_costs(corpora: Path, posts: int) -> Figures:
    # Imported here, so that the processes which read hold no model.
    from benchmarks.traffic import Traffic

    texts = list(Traffic(corpora).texts(max(10 * posts, _SCORED_POSTS)))
    scoring = _seconds_to_score(texts[:_SCORED_POSTS])
    yield "scoring, microseconds a post", 1e6 * scoring
    records = [
        {"id": f"p{number}", "text": text, "created_at": (_START + number * _STEP).isoformat(), "author": "ada"}
        for number, text in enumerate(texts)
    ]
    with tempfile.TemporaryDirectory() as folder, get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
        for name, write in _WRITERS.items():
            for count in (posts, 10 * posts):
                write(records[:count], path := Path(folder, "posts"))
                seconds, megabytes = fresh.apply(_cost, [path])
                yield f"{name}: MB at {count:,} posts", megabytes
            yield from _beside_scoring(name, seconds, scoring)
        for name, published in _PUBLISHED.items():
            yield from _beside_scoring(name, fresh.apply(_cost, [corpora / published])[0], scoring)


def _beside_scoring(name: str, seconds: float, scoring: float) -> Figures:
    yield f"{name}: microseconds a record", 1e6 * seconds
    yield f"{name}: times as fast as scoring", scoring / seconds


def _seconds_to_score(texts: Sequence[str]) -> float:
    """Features and the two tiers alone, on one thread: less than a replay spends on a post."""
    from detectors.detector import Detector
    from detectors.first_tier.propagation import Audience
    from detectors.inference.device import Device
    from detectors.model import DEFAULT_MODEL, Model
    from detectors.text.features import features_of

    detector, times = Detector(Model.load(DEFAULT_MODEL), Device.CPU, threads=1), []
    for batch in chunked(texts, _POSTS_A_BATCH):
        detector.judge(list(map(features_of, batch)), [Audience()] * len(batch))
        times.append(time.process_time())
    # The first batch loads what the others use.
    return (times[-1] - times[0]) / (len(texts) - _POSTS_A_BATCH)


def _cost(path: Path) -> tuple[float, float]:
    """Seconds a record, and the process's megabytes at their highest."""
    process, sizes, started = psutil.Process(), [], time.process_time()
    count = ilen(read_files([path], ReadOptions(), lambda _: sizes.append(process.memory_info().rss), lambda _: None))
    return (time.process_time() - started) / count, max(sizes) / 1e6


def _csv(records: Records, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(records[0]), *(record.values() for record in records)])


def _csv_with_local_dates(records: Records, path: Path) -> None:
    _csv([own | {"created_at": f"{datetime.fromisoformat(own['created_at']):%d/%m/%Y %T}"} for own in records], path)


def _json_lines(records: Records, path: Path) -> None:
    path.write_bytes(gzip.compress(b"\n".join(map(orjson.dumps, records)), compresslevel=1))


def _json(records: Records, path: Path) -> None:
    path.write_bytes(orjson.dumps(records))


def _parquet(records: Records, path: Path) -> None:
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path)


def _excel(records: Records, path: Path) -> None:
    from xlsxwriter import Workbook

    with Workbook(path, {"strings_to_urls": False, "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate([records[0], *(record.values() for record in records)]):
            sheet.write_row(number, 0, cells)


_WRITERS: dict[str, Callable[[Records, Path], None]] = {
    "CSV": _csv,
    "CSV, dates day first": _csv_with_local_dates,
    "JSON Lines, gzip": _json_lines,
    "JSON array": _json,
    "Parquet": _parquet,
    "Excel": _excel,
}
