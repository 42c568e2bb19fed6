"""`tocsin tail`"""

import sys
from itertools import islice
from typing import Annotated

import typer

from stream.cli import flags
from stream.cli.display import printable
from stream.drivers.kafka.topics import Names, Topic
from stream.errors import SettingsError


def tail(
    topic: Annotated[str, typer.Argument(help="Such as alerts, scores, rankings or dead-letters.")],
    from_start: Annotated[bool, typer.Option("--from-start", help="Begin with the oldest record.")] = False,
    follow: Annotated[bool, typer.Option(help="Wait for new records. Otherwise print those there now.")] = True,
    count: Annotated[int | None, typer.Option(min=1, help="Stop after this many.")] = None,
    replay: flags.ReplayFlag = None,
) -> None:
    """Print a topic's records, one a line. No consumer group is moved."""
    from stream.drivers.kafka.cluster import connect
    from stream.drivers.kafka.reader import read

    settings = flags.start()
    names = Names.of(settings, replay)
    try:
        chosen = Topic(topic.removeprefix(f"{names.prefix}."))
    except ValueError:
        raise SettingsError(f"{topic!r} is not one of {', '.join(Topic)}") from None
    with connect(settings, names) as cluster:
        cluster.require_topics()
        edges = cluster.edges(chosen)
    # The rankings are compacted so that a new subscriber has the current lists at once.
    whole = from_start or not follow or chosen is Topic.RANKINGS
    starts = {partition: start if whole else end for partition, (start, end) in edges.items()}
    ends = None if follow else {partition: end for partition, (_, end) in edges.items()}
    values = (message.value or b"null" for batch in read(settings, starts, ends) for message in batch)
    for value in islice(values, count):
        if sys.stdout.isatty():
            value = printable(value.decode(errors="replace")).encode()
        sys.stdout.buffer.write(value + b"\n")
        sys.stdout.buffer.flush()
