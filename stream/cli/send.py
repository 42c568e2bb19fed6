"""`tocsin replay --kafka`"""

import secrets
from contextlib import closing
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import typer

from stream.cli.display import print_rows
from stream.cli.main import INTERRUPTED
from stream.cli.playing import ProgressBar, window_rows
from stream.drivers.kafka.bookmark import Bookmark, Sent
from stream.drivers.kafka.topics import Names, Topic
from stream.errors import BrokerError, SourceError
from stream.settings import Settings

if TYPE_CHECKING:
    from stream.ordering.timeline import Input


def send(source: "Input", settings: Settings, name: str | None, *, live: bool, as_json: bool) -> None:
    names = Names.of(settings, None if live else name or f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")
    sent = _send(source, settings, names)
    if as_json:
        print(sent.to_json().decode())
    else:
        resuming = f"repeat the command{'' if live or name else f' with --name {names.replay}'} to resume"
        print_rows([
            ("Events sent", f"{sent.events:,}"),
            *window_rows(sent.outside_window, sent.resumed_after),
            ("Dead letters", f"{sent.dead_letters:,}"),
            ("Topics", f"{names.prefix}.*"),
            ("Process them", f"tocsin worker{names.flag}"),
            ("Read the alerts", f"tocsin tail alerts --from-start{names.flag}"),
            *([] if sent.complete else [("Interrupted", resuming)]),
        ])  # fmt: skip
    if not sent.complete:
        raise typer.Exit(INTERRUPTED)
    if sent.dead_letters and not sent.events:
        raise SourceError(f"no record could be used; see `tocsin tail dead-letters --from-start{names.flag}`")


def _send(source: "Input", settings: Settings, names: Names) -> Sent:
    import structlog

    from stream.drivers.kafka.cluster import connect
    from stream.drivers.kafka.feed import send_timeline
    from stream.drivers.kafka.publisher import Publisher
    from stream.ordering.pace import Pace
    from stream.ordering.timeline import open_timeline
    from stream.sources.files import check_files

    check_files(source.paths, source.options)
    with (
        connect(settings, names) as cluster,
        ProgressBar(source.paths) as progress,
        open_timeline(source, progress.read) as timeline,
        closing(Publisher(settings, names)) as publisher,
    ):
        bookmark = Bookmark(settings, names, timeline.digest)
        sent = bookmark.load()
        if names.replay and len(cluster.missing_topics()) == len(Topic):
            cluster.create_topics()
            sent = None
        elif names.replay and not sent:
            raise BrokerError(f"that replay exists; choose another --name, or run `tocsin topics delete{names.flag}`")
        else:
            cluster.require_topics()
        bookmark.save(sent := sent or Sent(replay=names.replay))
        if source.speed and names.replay:
            # The summary, which also names it, may be hours away.
            structlog.get_logger().info("sending", process_with=f"tocsin worker{names.flag}")
        send_timeline(timeline, Pace(source.speed), publisher, bookmark, sent, progress)
    return sent
