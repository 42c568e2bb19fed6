"""The index on each back end: the rate of `tocsin index add`, and search latency at two sizes."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import numpy as np
import orjson

from benchmarks import processes
from benchmarks.report import Figures
from detectors.training.corpora import json_lines
from retrieval.evidence.labelled import labelled_claims
from retrieval.evidence.queries import rarities, retrieve
from retrieval.evidence.statements import Statement, StatementFinder
from retrieval.index.interface import Index
from stream.knowledge import open_index
from stream.settings import Settings

_COPIES, _STATEMENTS = 10, 200


def indexing(data: Path) -> Figures:
    """The larger index has each article ten times under different titles, so every term's list is ten times as long."""
    articles = data / "wikipedia" / "articles.jsonl.xz"
    texts = [claim.text for claim in labelled_claims(data)][::12]
    statements = [own[0] for own in StatementFinder()(texts) if own][:_STATEMENTS]
    server = Settings().elasticsearch
    with tempfile.TemporaryDirectory() as folder:
        copies = _copies(articles, Path(folder, "copies.jsonl"))
        for name, address in [("Tantivy", ""), *([("Elasticsearch", server.get_secret_value())] if server else [])]:
            with _own_index(Path(folder), address) as (index, variables):
                size = 0
                for source in (articles, copies):
                    started = time.perf_counter()
                    processes.finish(processes.start("index", "add", source, variables=variables))
                    seconds = time.perf_counter() - started
                    # Tantivy's readers follow a commit within half a second.
                    time.sleep(1)
                    before, size = size, index.size()
                    yield f"{name}, to {size:,} passages: added a second", (size - before) / seconds
                    for percentile, milliseconds in _latencies(index, statements):
                        yield f"{name}, {size:,} passages: percentile {percentile}, ms", milliseconds


def _copies(articles: Path, path: Path) -> Path:
    pages = list(json_lines(articles))
    with path.open("wb") as file:
        for copy in range(1, _COPIES):
            file.writelines(orjson.dumps(page | {"title": f"{page['title']} {copy}"}) + b"\n" for page in pages)
    return path


@contextmanager
def _own_index(home: Path, address: str) -> Iterator[tuple[Index, dict[str, str]]]:
    name = f"bench-{uuid4().hex[:8]}"
    index = open_index(
        Settings.model_validate({"home": home, "elasticsearch": address or None, "elasticsearch_index": name})
    )
    try:
        yield index, {"TOCSIN_HOME": str(home), "TOCSIN_ELASTICSEARCH": address, "TOCSIN_ELASTICSEARCH_INDEX": name}
    finally:
        for generation in index.generations():
            index.discard(generation)


def _latencies(index: Index, statements: Sequence[Statement]) -> list[tuple[int, float]]:
    """Of all the queries for one statement."""
    milliseconds = []
    for statement in statements:
        started = time.perf_counter()
        retrieve(index, [statement], rarities(index, [statement]))
        milliseconds.append(1000 * (time.perf_counter() - started))
    return [(percentile, float(np.percentile(milliseconds, percentile))) for percentile in (50, 95)]
