"""Replays records through the command, and reads back what it wrote."""

import tempfile
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from benchmarks import processes
from stream.drivers.embedded.run_folder import STATE_FILE
from stream.records.outputs import AlertEvent
from stream.store.database import open_store
from stream.store.schema import NarrativeRow, PostRow


class Outcome(NamedTuple):
    events: list[AlertEvent]
    posts: dict[str, PostRow]
    narratives: dict[str, NarrativeRow]

    def alerted(self, post_id: str) -> bool:
        name = self.posts[post_id].narrative_id
        return name is not None and self.narratives[name].alert_open


def replayed(records: Iterable[Mapping[str, Any]], **settings: object) -> Outcome:
    """With an empty bank and no index."""
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "records.jsonl"), Path(folder, "run")
        source.write_bytes(b"".join(orjson.dumps(record) + b"\n" for record in records))
        variables = {f"TOCSIN_{name.upper()}": str(value) for name, value in {"home": folder, **settings}.items()}
        processes.finish(processes.start("replay", source, "--out", out, variables=variables))
        events = list(map(AlertEvent.model_validate_json, (out / "alerts.jsonl").read_bytes().splitlines()))
        with closing(open_store(out / STATE_FILE)) as store, store.transaction() as ledger:
            posts, narratives = ledger.posts.where(), ledger.narratives.where()
    return Outcome(events, {own.id: own for own in posts}, {own.id: own for own in narratives})
