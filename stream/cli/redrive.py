"""`tocsin redrive`"""

from typing import Annotated

import typer

from stream.cli import flags
from stream.cli.display import print_rows
from stream.drivers.kafka.topics import Names


def redrive(
    from_start: Annotated[bool, typer.Option("--from-start", help="Include those of earlier redrives.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count them, and send nothing.")] = False,
    replay: flags.ReplayFlag = None,
) -> None:
    """Send dead letters through the pipeline again, once their cause is fixed."""
    from stream.drivers.kafka import feed
    from stream.drivers.kafka.cluster import connect

    settings = flags.start()
    names = Names.of(settings, replay)
    with connect(settings, names) as cluster:
        cluster.require_topics()
        counts = feed.redrive(settings, names, cluster, from_start=from_start, dry_run=dry_run)
    advice = f" (see `tocsin tail dead-letters --no-follow{names.flag}`)" if counts[False] else ""
    print_rows(
        [("Would send" if dry_run else "Sent", f"{counts[True]:,}"), ("Not valid", f"{counts[False]:,}{advice}")]
    )
