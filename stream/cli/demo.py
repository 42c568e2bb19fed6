"""`tocsin demo`"""

import sys
import tempfile
import webbrowser
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from threading import Event, Thread
from typing import Annotated

import typer

from stream.cli import flags
from stream.cli.claims import add_claims
from stream.cli.display import print_rows
from stream.cli.index import add_pages
from stream.cli.main import INTERRUPTED
from stream.cli.replay import replay_with_progress, summary_rows
from stream.drivers.embedded.run_folder import STATE_FILE
from stream.ordering.progress import Progress
from stream.records.outputs import AlertEvent
from stream.report.options import ReportOptions
from stream.settings import Settings
from stream.sources.rows import ReadOptions

_SAMPLES = Path(__file__).parent.parent / "demo"
SAMPLE = _SAMPLES / "invented_sample.jsonl"
# The sample covers 55 minutes.
_SPEED = 55
_INVENTED = "Every post, account, fact-check and page in this sample is invented."


def demo(
    no_serve: Annotated[bool, typer.Option("--no-serve", help="Print the alerts and exit.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="Default: any free one.")] = 0,
) -> None:
    """Play a bundled sample of invented posts on the dashboard, over a minute."""
    from stream.sources.fact_checks import read_fact_checks

    with tempfile.TemporaryDirectory() as folder:
        # A home of its own keeps the samples out of the user's bank and index.
        apart = {"home": Path(folder), "database": None, "elasticsearch": None, "tokens": (), "webhooks": ()}
        settings = flags.start().model_copy(update=apart)
        add_claims(settings, read_fact_checks([_SAMPLES / "sample_claims.jsonl"], ReadOptions()))
        add_pages(settings, [_SAMPLES / "sample_pages.jsonl"])
        if no_serve:
            _print_alerts(settings, Path(folder, "run"))
        else:
            _play(settings, Path(folder, "run"), port)


def _play(settings: Settings, out: Path, port: int) -> None:
    from stream.dashboard.server import address_of, listen, serving
    from stream.drivers.embedded.replay import replay_files
    from stream.ordering.timeline import Input
    from stream.store.database import Store

    listener = listen("127.0.0.1", port, settings)
    with suppress(KeyboardInterrupt), ExitStack() as stack:

        def show() -> None:
            stack.enter_context(serving(listener, stack.enter_context(closing(Store(out / STATE_FILE))), settings))
            print(f"The dashboard is at {address_of(listener)}\n{_INVENTED}", flush=True)
            if sys.stdout.isatty():
                # Some browsers return only when they are closed.
                Thread(target=webbrowser.open, args=(address_of(listener),), daemon=True).start()

        sample = Input([SAMPLE], ReadOptions(), speed=_SPEED)
        if replay_files(sample, out, settings, Progress(), ReportOptions(), show=show).summary.complete:
            print("The sample has played. Press Ctrl-C to stop.", flush=True)
            Event().wait()


def _print_alerts(settings: Settings, out: Path) -> None:
    from stream.ordering.timeline import Input

    summary = replay_with_progress(Input([SAMPLE], ReadOptions()), out, settings, ReportOptions()).summary
    if not summary.complete:
        raise typer.Exit(INTERRUPTED)
    events = map(AlertEvent.model_validate_json, (out / "alerts.jsonl").read_bytes().splitlines())
    print(f"{_INVENTED}\n")
    for alert in sorted({event.alert_id: event for event in events}.values(), key=lambda alert: -alert.priority):
        if alert.status not in ("merged", "retracted"):
            print_rows([
                ("ALERT", alert.claim),
                ("Priority", f"{alert.priority:.1f} (posts {alert.post_count}, reach {alert.reach:,})"),
                *(("" if position else "Why", reason) for position, reason in enumerate(alert.reasons)),
            ])  # fmt: skip
            print()
    print_rows(summary_rows(summary))
