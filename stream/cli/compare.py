"""`tocsin compare`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import orjson
import typer

from stream.cli import flags
from stream.cli.display import print_rows
from stream.report.scales import duration

if TYPE_CHECKING:
    from stream.report.comparison import Comparison, Side

Rows = Iterator[tuple[str, str]]
_RATES = {
    "precision": "Precision",
    "recall": "Recall",
    "false_alarms": "False alarms",
    "rare_precision": "Precision if 1% were false",
}


def compare(
    before: Annotated[Path, typer.Argument(metavar="RUN", help="The folder of a replay as things are.")],
    after: Annotated[Path, typer.Argument(metavar="RUN", help="That of a replay with the new model or policy.")],
    examples: Annotated[int, typer.Option(min=0, max=1000, help="How many to list of each kind of change.")] = 5,
    misinformation: flags.MisinformationFlag = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Show what a new model or policy would change, from two replays of the same files."""
    from stream.report import comparison
    from stream.report.results import open_results

    with open_results(before) as old, open_results(after) as new:
        found = comparison.compare(old, new, misinformation or (), examples)
    if as_json:
        print(orjson.dumps(found).decode())
        return
    print_rows([("Runs", f"{before} -> {after}"), *_cautions(found), *_figures(found)])
    for side, alerts, posts in ((found.after, "New", "Newly"), (found.before, "Lost", "No longer")):
        if rows := list(_examples(side, f"{alerts} alerts", f"{posts} flagged")):
            print()
            print_rows(rows)


def _cautions(found: "Comparison") -> Rows:
    if not (found.before.complete and found.after.complete):
        yield "Caution", "a run was interrupted, so its alerts are not all there"
    if not found.same_events:
        yield "Caution", f"the runs read different events, with {found.shared_posts:,} posts in common"
    if found.labels_note:
        yield "Labels not used", found.labels_note


def _figures(found: "Comparison") -> Rows:
    from stream.report.page import percent

    old, new = found.before, found.after
    yield from ((name, f"{before} -> {after}") for name, (before, after) in found.settings.items())
    yield "Posts", f"{old.posts:,} -> {new.posts:,}"
    yield "Flagged", f"{old.flagged:,} -> {new.flagged:,} ({new.only_flagged:,} newly, {old.only_flagged:,} no longer)"
    yield "Alerts that stand", f"{old.alerts:,} -> {new.alerts:,} ({new.only_alerts:,} new, {old.only_alerts:,} lost)"
    if (shift := found.median_shift_seconds) is not None:
        median = f"the median is {duration(abs(shift))} {'later' if shift > 0 else 'earlier'}"
        yield "Alerts that move", f"{found.alerts_earlier:,} open earlier and {found.alerts_later:,} later; {median}"
    for rate, name in _RATES.items() if old.rates and new.rates else ():
        yield name, " -> ".join(percent(getattr(side.rates, rate)) for side in (old, new))


def _examples(side: "Side", alerts_title: str, posts_title: str) -> Rows:
    alerts = [f"(posts {own.post_count:,}, reach {own.reach:,}) {own.claim}" for own in side.only_alert_examples]
    posts = [f"({own.before} -> {own.after}) {own.text}" for own in side.only_flagged_examples]
    for title, lines in ((alerts_title, alerts), (posts_title, posts)):
        yield from (("" if position else title, line) for position, line in enumerate(lines))
