"""Runs files through every stage, and writes the results to a folder."""

import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from stream.drivers.embedded.pool import scoring_pool
from stream.drivers.embedded.run_folder import STATE_FILE, RunFolder, check_folder, open_run_folder
from stream.drivers.embedded.summary import Summary
from stream.drivers.signals import uninterrupted
from stream.errors import OutputError
from stream.records.internal import Record
from stream.records.outputs import Published
from stream.settings import Settings
from stream.sources.files import check_files, read_files
from stream.sources.identity import identified
from stream.sources.rows import ReadOptions
from stream.stages.isolation import run_isolated
from stream.stages.rank import Rank
from stream.store.database import Store, open_store

# Starting a worker takes about as long as scoring this much input.
_BYTES_A_WORKER = 64 * 1024

Progress = Callable[[int, Summary], None]
"""Hears of the bytes read since its last call, and the account so far."""


def replay_files(
    paths: Sequence[Path],
    out: Path,
    settings: Settings,
    options: ReadOptions,
    *,
    overwrite: bool = False,
    progress: Progress = lambda *_: None,
) -> Summary:
    """After Ctrl-C the summary is not `complete`, and counts what was written."""
    check_files(paths, options)
    check_folder(out, paths, overwrite=overwrite)
    with scoring_pool(settings, _worker_count(paths, settings)) as pool:
        # The model comes first, so that a failed download leaves an earlier run's folder as it was.
        pool.load_model()
        with open_run_folder(out) as folder, closing(open_store(out / STATE_FILE)) as store:
            rank, summary, started = Rank(store, settings), Summary(), time.monotonic()
            records = identified(read_files(paths, options, lambda size: progress(size, summary)))
            try:
                for batch in pool.score(records):
                    with uninterrupted():
                        _publish(batch, run_isolated("rank", rank, batch), store, folder, summary)
                summary.complete = True
            except KeyboardInterrupt:
                pass
            except sqlite3.Error as error:
                raise OutputError(f"cannot keep the list of ids in the temporary folder: {error}") from None
            with uninterrupted():
                rank.update_alerts()
                _publish([], rank.lists(changed_only=False), store, folder, summary)
                summary.seconds = round(time.monotonic() - started, 3)
                folder.write_summary(summary)
    return summary


def _publish(
    batch: Sequence[Record], ranked: Sequence[Published], store: Store, folder: RunFolder, summary: Summary
) -> None:
    folder.append(ranked)
    summary.count(batch, ranked)
    while events := store.unpublished_alerts():
        folder.append(events)
        store.mark_published(events)
        summary.count([], events)


def _worker_count(paths: Sequence[Path], settings: Settings) -> int:
    if settings.workers or not all(path.is_file() for path in paths):
        return settings.cores
    return min(settings.cores, 1 + sum(path.stat().st_size for path in paths) // _BYTES_A_WORKER)
