"""`tocsin demo`"""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from stream.cli import flags
from stream.cli.display import print_rows
from stream.cli.main import INTERRUPTED
from stream.cli.replay import replay_with_progress, summary_rows
from stream.records.outputs import AlertEvent
from stream.sources.rows import ReadOptions

SAMPLE = Path(__file__).parent.parent / "demo" / "invented_sample.jsonl"


def demo(
    no_serve: Annotated[bool, typer.Option("--no-serve", help="Print the alerts and exit.")] = False,
) -> None:
    """Replay a bundled sample of invented posts, and print its alerts."""
    settings = flags.start()
    with tempfile.TemporaryDirectory() as folder:
        summary = replay_with_progress([SAMPLE], Path(folder), settings, ReadOptions())
        events = map(AlertEvent.model_validate_json, Path(folder, "alerts.jsonl").read_bytes().splitlines())
        latest = {event.alert_id: event for event in events}
    if not summary.complete:
        raise typer.Exit(INTERRUPTED)
    print("Every post and account in this sample is invented.\n")
    for alert in sorted(latest.values(), key=lambda alert: -alert.priority):
        if alert.status != "retracted":
            print_rows([
                ("ALERT", alert.claim),
                ("Priority", f"{alert.priority:.1f} (posts {alert.post_count}, reach {alert.reach:,})"),
                *(("" if position else "Why", reason) for position, reason in enumerate(alert.reasons)),
            ])  # fmt: skip
            print()
    print_rows(summary_rows(summary))
    if not no_serve:
        print("\nThis version has no dashboard to serve. To score your own posts: tocsin replay FILE --out DIR")
