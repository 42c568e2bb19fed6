"""Opens a replay's folder for reading."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from math import inf
from pathlib import Path
from typing import NamedTuple

import orjson
from sqlalchemy import Connection, select

from stream.drivers.embedded.run_folder import STATE_FILE, SUMMARY_FILE
from stream.drivers.embedded.summary import Summary
from stream.errors import SourceError
from stream.ranking.alerts import narrative_id_of
from stream.store.database import Store
from stream.store.history import alert_events
from stream.store.schema import posts

# Responses and deletes leave rows without a post.
IS_POST = posts.c.text.is_not(None)
EXCERPT_CHARACTERS = 280


class Results(NamedTuple):
    summary: Summary
    connection: Connection
    opened: dict[str, float]
    """When each narrative's alert first opened."""
    told: dict[str, float]
    """The same, or when one that was merged into it did, if that was earlier."""


@contextmanager
def open_results(folder: Path) -> Iterator[Results]:
    try:
        summary = Summary.model_validate_json((folder / SUMMARY_FILE).read_bytes())
    except (OSError, ValueError):
        summary = Summary()
    with closing(Store(folder / STATE_FILE, mostly_reading=True)) as store:
        if not summary.settings or store.identity() is None:
            raise SourceError(f"there are no results in {folder}; `tocsin replay` makes them, or resumes a stopped run")
        with store.connection(writing=False) as connection:
            yield Results(summary, connection, *_openings(connection))


def excerpt(text: str) -> str:
    return text if len(text) <= EXCERPT_CHARACTERS else f"{text[:EXCERPT_CHARACTERS]}\u2026"


def _openings(connection: Connection) -> tuple[dict[str, float], dict[str, float]]:
    opened: dict[str, float] = {}
    told: dict[str, float] = {}
    for event in map(orjson.loads, connection.scalars(select(alert_events.c.event).order_by(alert_events.c.position))):
        name = narrative_id_of(event["alert_id"])
        if name not in opened:
            opened[name] = datetime.fromisoformat(event["as_of"]).timestamp()
        for heir in filter(None, (name, narrative_id_of(event["merged_into"] or ""))):
            told[heir] = min(told.get(heir, inf), told.get(name, inf), opened[name])
    return opened, told
