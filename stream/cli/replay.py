"""`tocsin replay`"""

from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import TypeAdapter, ValidationError

from stream.cli import flags
from stream.cli.display import print_rows
from stream.cli.main import INTERRUPTED
from stream.cli.playing import ProgressBar, window_rows
from stream.cli.report import BudgetFlag, report_options, report_rows
from stream.cli.send import send
from stream.errors import SettingsError, SourceError, describe
from stream.records.fields import DateOrder, Time
from stream.report.options import ReportOptions
from stream.settings import Settings

if TYPE_CHECKING:
    from stream.drivers.embedded.summary import Summary
    from stream.ordering.timeline import Input
    from stream.report.findings import Findings


def replay(
    files: flags.Files,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new or empty folder, or that of a run to resume.", readable=False),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier run in that folder.")] = False,
    kafka: Annotated[bool, typer.Option("--kafka", help="Send the events to Kafka, on topics of their own.")] = False,
    name: Annotated[str | None, typer.Option(help="With --kafka: the replay's name. Default: from the time.")] = None,
    live: Annotated[bool, typer.Option("--live", help="With --kafka: send to the live topics instead.")] = False,
    speed: Annotated[
        float | None, typer.Option(help="Play at this many times real time. Default: as fast as possible.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="Leave out the events before this.")] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Leave out the events from this on.")] = None,
    budget: BudgetFlag = None,
    misinformation: flags.MisinformationFlag = None,
    columns: flags.MapFlag = None,
    format: flags.FormatFlag = None,
    encoding: flags.EncodingFlag = "utf-8",
    date_order: flags.DateOrderFlag = None,
    model: flags.ModelFlag = None,
    threshold: flags.ThresholdFlag = None,
    device: flags.DeviceFlag = None,
    workers: flags.WorkersFlag = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Run files through the pipeline in order of time, into scores, rankings, alerts and a report."""
    from stream.ordering.timeline import Input

    settings = flags.start(model=model, threshold=threshold, device=device, workers=workers)
    start, end = _time("--since", since, -inf, date_order), _time("--until", until, inf, date_order)
    source = Input(files, flags.read_options(columns, encoding, date_order, format), start, end, speed)
    if start >= end:
        raise SettingsError("--since must be earlier than --until")
    if speed is not None and not speed > 0:
        raise SettingsError("--speed must be above 0; leave it out to go as fast as possible")
    if kafka == (out is not None):
        raise SettingsError("give either --out DIR or --kafka")
    if out is None:
        if overwrite or model or threshold or device or workers or budget or misinformation or (name and live):
            raise SettingsError(
                "with --kafka, workers do the scoring; give only flags for reading and time, and --name or --live"
            )
        send(source, settings, name, live=live, as_json=as_json)
        return
    if name or live:
        raise SettingsError("--name and --live need --kafka")
    findings = replay_with_progress(source, out, settings, report_options(misinformation, budget), overwrite=overwrite)
    summary = findings.summary
    if as_json:
        print(summary.to_json().decode())
    else:
        print_rows([*summary_rows(summary), *report_rows(findings, out), ("Results", str(out))])
    if not summary.complete:
        raise typer.Exit(INTERRUPTED)
    if summary.records and summary.dead_letters == summary.records:
        raise SourceError(f"no record could be used; {summary.first_dead_letters[0]}")


def replay_with_progress(
    source: "Input", out: Path, settings: Settings, report: ReportOptions, *, overwrite: bool = False
) -> "Findings":
    from stream.drivers.embedded.replay import replay_files

    with ProgressBar(source.paths) as progress:
        return replay_files(source, out, settings, progress, report, overwrite=overwrite)


def _time(flag: str, spelling: str | None, default: float, order: DateOrder | None) -> float:
    try:
        return default if spelling is None else TypeAdapter(Time).validate_python(spelling, context=order).timestamp()
    except ValidationError as error:
        raise SettingsError(f"{flag}: {describe(error)}") from None


def summary_rows(summary: "Summary") -> list[tuple[str, str]]:
    rate = summary.records / max(summary.seconds, 0.001)
    rows = [
        ("Records", f"{summary.records:,} in {summary.seconds:.1f} s ({rate:,.0f} a second)"),
        ("Posts scored", f"{summary.scored:,} ({summary.flagged:,} flagged, {summary.not_judged:,} not judged)"),
        *window_rows(summary.outside_window, summary.resumed_after),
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
        rows.append(("Interrupted", "the results cover the records counted here; repeat the command to resume"))
    return rows
