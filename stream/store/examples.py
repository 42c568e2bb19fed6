"""Reviewers' decisions as labelled posts, in a form that `tocsin train` and `evaluate` read."""

from collections.abc import Iterator

import orjson
from sqlalchemy import select, tuple_

from stream.store.database import Store
from stream.store.history import examples
from stream.store.schema import narratives

_LABELS = {"confirm": "misinformation", "dismiss": "ok"}
_ROWS_A_QUERY = 1000


def training_lines(store: Store) -> Iterator[bytes]:
    key = (examples.c.narrative_id, examples.c.post_id)
    decided = select(*key, examples.c.text, narratives.c.decision).join(narratives, narratives.c.id == key[0])
    first = query = decided.order_by(*key).limit(_ROWS_A_QUERY)
    while True:
        with store.connection(writing=False) as connection:
            rows = connection.execute(query).all()
        if not rows:
            return
        yield b"".join(
            orjson.dumps({"id": post_id, "text": text, "label": _LABELS[decision], "narrative_id": name}) + b"\n"
            for name, post_id, text, decision in rows
        )
        query = first.where(tuple_(*key) > rows[-1][:2])
