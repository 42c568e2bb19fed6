"""`tocsin replay --kafka`"""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import typer

from stream.cli.display import print_rows, progress_bar, total_bytes
from stream.cli.main import INTERRUPTED
from stream.drivers.kafka.topics import Names, Topic
from stream.errors import BrokerError, SourceError
from stream.settings import Settings
from stream.sources.rows import ReadOptions


def send(
    files: Sequence[Path], options: ReadOptions, settings: Settings, name: str | None, *, live: bool, as_json: bool
) -> None:
    from stream.drivers.kafka.cluster import connect
    from stream.drivers.kafka.feed import send_files
    from stream.sources.files import check_files

    names = Names.of(settings, None if live else name or f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")
    check_files(files, options)
    with connect(settings, names) as cluster:
        if live:
            cluster.require_topics()
        elif len(cluster.missing_topics()) < len(Topic):
            raise BrokerError(f"that replay exists; choose another --name, or run `tocsin topics delete{names.flag}`")
        else:
            cluster.create_topics()
    with progress_bar() as bar:
        task = bar.add_task("Sending", total=total_bytes(files))
        sent = send_files(files, options, settings, names, lambda size: bar.advance(task, size))
    if as_json:
        print(sent.to_json().decode())
    else:
        print_rows([
            ("Events sent", f"{sent.events:,}{'' if sent.complete else ' (interrupted)'}"),
            ("Dead letters", f"{sent.dead_letters:,}"),
            ("Topics", f"{names.prefix}.*"),
            ("Process them", f"tocsin worker{names.flag}"),
            ("Read the alerts", f"tocsin tail alerts --from-start{names.flag}"),
        ])  # fmt: skip
    if not sent.complete:
        raise typer.Exit(INTERRUPTED)
    if sent.dead_letters and not sent.events:
        raise SourceError(f"no record could be used; see `tocsin tail dead-letters --from-start{names.flag}`")
