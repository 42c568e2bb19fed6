"""Pages on their way into the index. All are read and cut up before any is added, so a bad file changes nothing."""

import gzip
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from pathlib import Path

import orjson
from more_itertools import constrained_batches

from retrieval.index.interface import Entry, Pages, Passage
from retrieval.index.passages import entries_of, page_key
from retrieval.wikipedia.page import Page

_CHUNK_CHARACTERS, _CHUNK_PAGES = 2_000_000, 2000
_CHUNKS_IN_HAND = 16


@dataclass
class Counts:
    articles: int = 0
    passages: int = 0
    left_out: int = 0
    """Redirects, other languages, and pages that are not articles or have no prose."""
    repeated: int = 0
    """Articles replaced by a later one with the same title, close by in the input."""


def fill(folder: Path, pages: Iterable[Page | None], executor: Executor) -> Counts:
    """Chunks that an earlier call finished are kept."""
    total, pending = Counts(), deque[Future[Counts]]()

    def collect() -> None:
        for name, count in vars(pending.popleft().result()).items():
            setattr(total, name, getattr(total, name) + count)

    chunks = constrained_batches(pages, _CHUNK_CHARACTERS, _CHUNK_PAGES, _characters, strict=False)
    for number, chunk in enumerate(chunks):
        pending.append(executor.submit(_write_chunk, folder / f"{number:08}.gz", chunk))
        if len(pending) > _CHUNKS_IN_HAND:
            collect()
    while pending:
        collect()
    return total


def chunk_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.gz"))


def read_chunk(path: Path) -> Pages:
    with gzip.open(path) as file:
        file.readline()
        pages = orjson.loads(file.read())
    return {key: [Entry(Passage(*passage), *terms) for passage, *terms in entries] for key, entries in pages.items()}


def _characters(page: Page | None) -> int:
    return len(page.text) if page else 0


def _write_chunk(path: Path, chunk: tuple[Page | None, ...]) -> Counts:
    if path.exists():
        with gzip.open(path) as file:
            return Counts(**orjson.loads(file.readline()))
    cut = [(page_key(page.title), entries) for page in chunk if page and (entries := entries_of(page))]
    pages = dict(cut)
    counts = Counts(len(pages), sum(map(len, pages.values())), len(chunk) - len(cut), len(cut) - len(pages))
    draft = path.with_suffix(".draft")
    draft.write_bytes(gzip.compress(orjson.dumps(counts) + b"\n" + orjson.dumps(pages, default=tuple), 1))
    draft.replace(path)
    return counts
