"""`tocsin demo`"""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from stream.cli import flags
from stream.cli.claims import add_claims
from stream.cli.display import print_rows
from stream.cli.index import add_pages
from stream.cli.main import INTERRUPTED
from stream.cli.replay import replay_with_progress, summary_rows
from stream.records.outputs import AlertEvent
from stream.sources.rows import ReadOptions

_SAMPLES = Path(__file__).parent.parent / "demo"
SAMPLE = _SAMPLES / "invented_sample.jsonl"


def demo(
    no_serve: Annotated[bool, typer.Option("--no-serve", help="Print the alerts and exit.")] = False,
) -> None:
    """Replay a bundled sample of invented posts, and print its alerts."""
    from stream.sources.fact_checks import read_fact_checks

    with tempfile.TemporaryDirectory() as folder:
        # A home of its own keeps the samples out of the user's bank and index.
        settings = flags.start().model_copy(update={"home": Path(folder), "database": None, "elasticsearch": None})
        add_claims(settings, read_fact_checks([_SAMPLES / "sample_claims.jsonl"], ReadOptions()))
        add_pages(settings, [_SAMPLES / "sample_pages.jsonl"])
        summary = replay_with_progress([SAMPLE], Path(folder, "run"), settings, ReadOptions())
        events = map(AlertEvent.model_validate_json, Path(folder, "run", "alerts.jsonl").read_bytes().splitlines())
        latest = {event.alert_id: event for event in events}
    if not summary.complete:
        raise typer.Exit(INTERRUPTED)
    print("Every post, account, fact-check and page in this sample is invented.\n")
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
