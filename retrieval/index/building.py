"""Adds pages to the index, or replaces it. The same call resumes after an interruption."""

import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from hashlib import blake2b
from pathlib import Path
from uuid import uuid4

import orjson
from filelock import FileLock, Timeout
from more_itertools import chunked

from retrieval.errors import InputError, SearchError
from retrieval.index import spool
from retrieval.index.interface import Index
from retrieval.wikipedia.page import Page

_PLAN_FILE = "plan.json"
_CHUNKS_A_COMMIT = 50
_ABANDONED_SECONDS = 7 * 86_400


def job_name(index: Index, files: Sequence[Path], *, rebuild: bool, from_api: bool) -> str:
    """The same for the same work. What comes from a pipe or the API may differ each time, and is never resumed."""
    if from_api or not all(file.is_file() for file in files):
        return uuid4().hex
    inputs = [(file.resolve(), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return blake2b(repr((str(index), inputs, rebuild)).encode(), digest_size=16).hexdigest()


def build(
    index: Index,
    pages: Iterable[Page | None],
    folder: Path,
    executor: Executor,
    *,
    rebuild: bool,
    on_progress: Callable[[int, int], None] = lambda *_: None,
) -> spool.Counts:
    """`folder` is the job's own, beside those of other jobs. `on_progress` hears of chunks added, and their number."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder.parent / "lock", timeout=0):
            _clear_abandoned(index, folder)
            counts, generation = _prepare(index, pages, folder, executor, rebuild=rebuild)
            chunks, added = spool.chunk_files(folder), 0
            with index.writer(generation) as writer:
                for group in chunked(chunks, _CHUNKS_A_COMMIT):
                    for chunk in group:
                        if own := spool.read_chunk(chunk):
                            writer.put(own)
                        on_progress(added := added + 1, len(chunks))
                    writer.commit()
                    for chunk in group:
                        chunk.unlink()
            index.publish(generation)
            shutil.rmtree(folder)
    except Timeout:
        raise SearchError("another `tocsin index add` is running; wait for it to end") from None
    return counts


def _prepare(
    index: Index, pages: Iterable[Page | None], folder: Path, executor: Executor, *, rebuild: bool
) -> tuple[spool.Counts, str]:
    plan_file, live = folder / _PLAN_FILE, index.live_generation()
    if plan_file.exists():
        plan = orjson.loads(plan_file.read_bytes())
        if plan["live"] == live and plan["generation"] in index.generations():
            return spool.Counts(**plan["counts"]), plan["generation"]
        # The index that held the first chunks has since been replaced.
        _remove(index, folder)
    folder.mkdir(exist_ok=True)
    try:
        counts = spool.fill(folder, pages, executor)
        if not counts.articles:
            raise InputError(f"found no English article with any prose, among {counts.left_out:,} pages")
    except InputError:
        executor.shutdown(cancel_futures=True)
        shutil.rmtree(folder)
        raise
    generation = live if live and not rebuild else uuid4().hex[:12]
    draft = plan_file.with_suffix(".draft")
    draft.write_bytes(orjson.dumps({"live": live, "generation": generation, "counts": counts}))
    draft.replace(plan_file)
    return counts, generation


def _clear_abandoned(index: Index, own: Path) -> None:
    for folder in own.parent.iterdir():
        if folder.is_dir() and folder != own and time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
            _remove(index, folder)


def _remove(index: Index, folder: Path) -> None:
    if (folder / _PLAN_FILE).exists():
        generation = orjson.loads((folder / _PLAN_FILE).read_bytes())["generation"]
        if generation != index.live_generation():
            index.discard(generation)
    shutil.rmtree(folder)
