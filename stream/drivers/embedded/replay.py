"""Runs files through every stage, and writes the results to a folder."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from stream.drivers.embedded.batches import batches, paced
from stream.drivers.embedded.pool import ScoringPool
from stream.drivers.embedded.run_folder import STATE_FILE, RunFolder, check_folder, open_run_folder
from stream.drivers.embedded.summary import Summary
from stream.drivers.gathering import evidence_stage
from stream.drivers.processes import own_processes
from stream.drivers.scoring import Banks
from stream.drivers.signals import uninterrupted
from stream.errors import OutputError
from stream.knowledge import open_index
from stream.records.internal import Record
from stream.records.outputs import DeadLetter, Published
from stream.settings import Settings
from stream.sources.files import check_files, read_files
from stream.sources.identity import identified
from stream.sources.rows import ReadOptions
from stream.stages.evidence import EvidenceStage, budget_hour
from stream.stages.isolation import run_isolated
from stream.stages.rank import Rank
from stream.store.bank import BankStore, live_bank
from stream.store.database import Store, open_store

# Starting a worker takes about as long as scoring this much input.
_BYTES_A_WORKER = 64 * 1024
_SECONDS_AFTER_AN_OUTAGE = 120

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
    speed: float | None = None,
    on_start: Callable[[], None] = lambda: None,
) -> Summary:
    """After Ctrl-C the summary is not `complete`, and counts what was written.

    With a `speed` it is for watching: each event is taken when its time comes, and evidence is gathered at once.
    """
    check_files(paths, options)
    check_folder(out, paths, overwrite=overwrite)
    with live_bank(settings) as bank:
        bank_revision = bank.revision()
    workers, index = _worker_count(paths, settings), open_index(settings)
    with own_processes(settings, workers) as executor:
        pool = ScoringPool(executor, settings, workers)
        # The model comes first, so that a failed download leaves an earlier run's folder as it was.
        pool.load_model(Banks(bank_revision))
        with open_run_folder(out) as folder, closing(open_store(out / STATE_FILE)) as store:
            rank, summary, started = Rank(store, settings), Summary(), time.monotonic()
            evidence = evidence_stage(settings, store, index)
            publish = partial(_publish, store, folder, summary)
            records = identified(read_files(paths, options, lambda size: progress(size, summary)))
            own_bank = BankStore(store)
            scored = pool.score(
                paced(records, speed) if speed else batches(records, pool.batch_records),
                lambda: Banks(bank_revision, store.location if (own := own_bank.revision()) else None, own),
                ahead=speed is None,
            )
            try:
                on_start()
                _run(scored, rank, evidence, store, publish, eager=speed is not None)
                summary.complete = True
            except KeyboardInterrupt:
                pass
            except sqlite3.Error as error:
                raise OutputError(f"cannot keep the list of ids in the temporary folder: {error}") from None
            with uninterrupted():
                rank.release_deferred(None)
                rank.update_alerts()
                publish([], rank.lists(changed_only=False))
                summary.alerts_without_evidence = evidence.waiting()
                summary.evidence_note = evidence.note if summary.alerts_without_evidence else None
                summary.seconds = round(time.monotonic() - started, 3)
                folder.write_summary(summary)
    return summary


def _run(
    batches: Iterable[Sequence[Record]],
    rank: Rank,
    evidence: EvidenceStage,
    store: Store,
    publish: Callable[[Sequence[Record], Sequence[Published]], None],
    *,
    eager: bool,
) -> None:
    """Evidence is gathered as each hour of event time ends, so that the hour's most urgent alerts get its budget."""

    def gather() -> float:
        """When to try again."""
        while evidence.run_round():
            with uninterrupted():
                publish([], [])
        return time.monotonic() + _SECONDS_AFTER_AN_OUTAGE * evidence.in_outage

    # With no alert yet, this finds out whether there is an index, so that the first can say so.
    not_before, hour = gather(), None
    for batch in batches:
        with uninterrupted():
            publish(batch, run_isolated("rank", rank, batch))
        before, hour = hour, budget_hour(store.writer())
        if (eager or before not in (None, hour)) and time.monotonic() >= not_before:
            not_before = gather()
    rank.release_deferred(None)
    gather()


def _publish(
    store: Store, folder: RunFolder, summary: Summary, batch: Sequence[Record], ranked: Sequence[Published]
) -> None:
    folder.append(ranked)
    summary.count(batch, ranked)
    store.count_dead_letters(sum(type(record) is DeadLetter for record in ranked))
    for events in store.unpublished_alerts():
        folder.append(events)
        summary.count([], events)


def _worker_count(paths: Sequence[Path], settings: Settings) -> int:
    if settings.workers or not all(path.is_file() for path in paths):
        return settings.cores
    return min(settings.cores, 1 + sum(path.stat().st_size for path in paths) // _BYTES_A_WORKER)
