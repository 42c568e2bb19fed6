"""`tocsin replay`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli import flags
from stream.cli.display import print_rows, progress_bar, total_bytes
from stream.cli.main import INTERRUPTED
from stream.cli.send import send
from stream.errors import SettingsError, SourceError
from stream.settings import Settings
from stream.sources.rows import ReadOptions

if TYPE_CHECKING:
    from stream.drivers.embedded.summary import Summary


def replay(
    files: flags.Files,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new or empty folder for the results.", readable=False)
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier run in that folder.")] = False,
    kafka: Annotated[bool, typer.Option("--kafka", help="Send the events to Kafka, on topics of their own.")] = False,
    name: Annotated[str | None, typer.Option(help="With --kafka: the replay's name. Default: from the time.")] = None,
    live: Annotated[bool, typer.Option("--live", help="With --kafka: send to the live topics instead.")] = False,
    columns: flags.MapFlag = None,
    encoding: flags.EncodingFlag = "utf-8",
    date_order: flags.DateOrderFlag = None,
    model: flags.ModelFlag = None,
    threshold: flags.ThresholdFlag = None,
    device: flags.DeviceFlag = None,
    workers: flags.WorkersFlag = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Run files through the pipeline, into scores, rankings and alerts."""
    settings = flags.start(model=model, threshold=threshold, device=device, workers=workers)
    options = flags.read_options(columns, encoding, date_order)
    if kafka == (out is not None):
        raise SettingsError("give either --out DIR or --kafka")
    if out is None:
        if overwrite or model or threshold or device or workers or (name and live):
            raise SettingsError("with --kafka, workers do the scoring; give only reading flags, and --name or --live")
        send(files, options, settings, name, live=live, as_json=as_json)
        return
    if name or live:
        raise SettingsError("--name and --live need --kafka")
    summary = replay_with_progress(files, out, settings, options, overwrite=overwrite)
    if as_json:
        print(summary.to_json().decode())
    else:
        print_rows([*summary_rows(summary), ("Results", str(out))])
    if not summary.complete:
        raise typer.Exit(INTERRUPTED)
    if summary.records and summary.dead_letters == summary.records:
        raise SourceError(f"no record could be used; {summary.first_dead_letters[0]}")


def replay_with_progress(
    files: Sequence[Path], out: Path, settings: Settings, options: ReadOptions, *, overwrite: bool = False
) -> "Summary":
    from stream.drivers.embedded.replay import replay_files

    with progress_bar() as bar:
        task = bar.add_task("Loading the model", total=total_bytes(files))

        def show(size: int, so_far: "Summary") -> None:
            bar.update(task, advance=size, description=f"{so_far.scored:,} scored, {so_far.flagged:,} flagged")

        return replay_files(files, out, settings, options, overwrite=overwrite, progress=show)


def summary_rows(summary: "Summary") -> list[tuple[str, str]]:
    rate = summary.records / max(summary.seconds, 0.001)
    rows = [
        ("Records", f"{summary.records:,} in {summary.seconds:.1f} s ({rate:,.0f} a second)"),
        ("Posts scored", f"{summary.scored:,} ({summary.flagged:,} flagged, {summary.not_judged:,} not judged)"),
    ]
    if_any = (
        ("Posts superseded", summary.superseded, " (already deleted or edited)"),
        ("Decided by fact-checks", summary.fact_checked, ""),
        ("Comments", summary.comments, ""),
        ("Engagement events", summary.engagements, ""),
        ("Deletes", summary.deletes, ""),
        ("Reviews", summary.reviews, ""),
        ("Repeated ids", summary.repeated_ids, " (kept apart as ID@FILE:LINE)"),
        ("Times in the future", summary.future_times, " (treated as missing)"),
    )
    rows += [(name, f"{count:,}{note}") for name, count, note in if_any if count]
    rows += [("Dead letters", f"{summary.dead_letters:,}"), *(("", cause) for cause in summary.first_dead_letters)]
    rows.append(("Alerts", f"{summary.alerts:,} ({summary.alert_events:,} events)"))
    if summary.evidence_note:
        rows.append(("Without a verdict", f"{summary.alerts_without_evidence:,}. {summary.evidence_note}"))
    if not summary.complete:
        rows.append(("Interrupted", "the results cover the records counted here"))
    return rows
