"""Runs files through every stage, and writes the results to a folder."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from stream.drivers.embedded.batches import batches
from stream.drivers.embedded.pool import ScoringPool
from stream.drivers.embedded.run import Run
from stream.drivers.embedded.run_folder import STATE_FILE, check_folder, open_run_folder, reserved
from stream.drivers.embedded.run_store import Checkpoint, RunStore, saved_checkpoint
from stream.drivers.embedded.summary import Summary, changed_settings, deciding_settings
from stream.drivers.gathering import evidence_stage
from stream.drivers.processes import own_processes
from stream.drivers.scoring import Banks
from stream.errors import OutputError
from stream.knowledge import open_index
from stream.ordering.pace import Pace
from stream.ordering.progress import Progress
from stream.ordering.timeline import Input, open_timeline
from stream.records.internal import Received
from stream.records.outputs import DeadLetter
from stream.report.findings import Findings
from stream.report.options import ReportOptions
from stream.report.page import templates, write_report
from stream.settings import Settings
from stream.sources.files import check_files
from stream.store.bank import BankStore, live_bank

# Starting a worker takes about as long as scoring this much input.
_BYTES_A_WORKER = 64 * 1024


def replay_files(
    source: Input,
    out: Path,
    settings: Settings,
    progress: Progress,
    report: ReportOptions,
    *,
    overwrite: bool = False,
    show: Callable[[], None] | None = None,
) -> Findings:
    """Resumes an unfinished run in `out`. After Ctrl-C the summary is not `complete`, and counts what was written.

    `show` opens a dashboard. Each event is then scored when its time comes, with the viewer's decisions so far, and
    evidence is gathered at once.
    """
    check_files(source.paths, source.options)
    _earlier_run(out, source, overwrite=overwrite)
    with live_bank(settings) as bank:
        bank_revision = bank.revision()
    workers, index = _worker_count(source.paths, settings), open_index(settings)
    with own_processes(settings, workers) as executor, ExitStack() as stack:
        pool = ScoringPool(executor, settings, workers)
        # These come first, so that a failed download or a bad file leaves an earlier run's folder as it was.
        with pool.loading_model(Banks(bank_revision)):
            summary, started = Summary(settings=deciding_settings(settings)), time.monotonic()
            timeline = stack.enter_context(open_timeline(source, progress.read))
            summary.events_digest, summary.outside_window = timeline.digest, timeline.outside
            summary.seconds = time.monotonic() - started
            templates()
        store = RunStore(out / STATE_FILE)
        evidence = evidence_stage(settings, store, index)
        stack.enter_context(reserved(out))
        checkpoint = _starting_point(out, _earlier_run(out, source, overwrite=overwrite), summary)
        folder = stack.enter_context(open_run_folder(out, checkpoint.file_sizes))
        stack.callback(store.close)
        summary, own_bank, pace = checkpoint.summary, BankStore(store), Pace(source.speed)

        def banks() -> Banks:
            return Banks(bank_revision, store.location if (own := own_bank.revision()) else None, own)

        store.migrate()
        run = Run(settings, store, folder, evidence, checkpoint)
        with suppress(KeyboardInterrupt):
            if show:
                show()
                for scored in pool.score(batches(_arriving(timeline, pace), 1), banks, ahead=False):
                    run.take(scored)
                    run.gather()
            else:
                # Scoring is not paced, so its batches and their rounding are the same at any speed.
                waiting = batches(timeline, pool.batch_records, skipped=summary.records)
                for scored in pool.score(waiting, banks, ahead=True):
                    for portion in pace.portions(scored):
                        run.take(portion)
                        note = f"{summary.scored:,} scored, {summary.flagged:,} flagged"
                        progress.played(summary.records, timeline.count, note)
            run.finish()
        run.close()
        findings = write_report(out, report)
        if summary.complete:
            store.save(None)
    return findings


def _earlier_run(out: Path, source: Input, *, overwrite: bool) -> Checkpoint | None:
    earlier = None if overwrite else saved_checkpoint(out / STATE_FILE)
    check_folder(out, source.paths, may_be_used=overwrite or earlier is not None)
    return earlier


def _starting_point(out: Path, earlier: Checkpoint | None, summary: Summary) -> Checkpoint:
    if earlier is None:
        return Checkpoint(summary=summary)
    differences = [f"{name} {before}" for name, (before, _) in changed_settings(earlier.summary, summary).items()]
    if earlier.summary.events_digest != summary.events_digest:
        differences.append("other events")
    if differences:
        raise OutputError(
            f"{out} holds an unfinished replay with {' and '.join(differences)}; "
            "repeat its command to resume it, or pass --overwrite"
        )
    earlier.summary.resumed_after = earlier.summary.records
    return earlier


def _arriving(records: Iterable[Received | DeadLetter], pace: Pace) -> Iterator[Received | DeadLetter]:
    for (record,) in (portion for own in records for portion in pace.portions([own])):
        yield replace(record, arrived=time.time()) if isinstance(record, Received) else record


def _worker_count(paths: Sequence[Path], settings: Settings) -> int:
    if settings.workers or not all(path.is_file() for path in paths):
        return settings.cores
    return min(settings.cores, 1 + sum(path.stat().st_size for path in paths) // _BYTES_A_WORKER)
