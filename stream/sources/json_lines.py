"""Reads JSON Lines: one object a line."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial

import orjson

from stream.sources.columns import EVENTS, event_fields
from stream.sources.lines import TOO_LARGE, Line, Lines
from stream.sources.rows import Row


class JsonReader:
    def __init__(self, chosen: Mapping[str, str]) -> None:
        self._columns_of = lru_cache(maxsize=32)(partial(EVENTS.find, chosen=chosen))

    def row(self, line: Line, kind: str = "post") -> Row:
        """`kind` is that of a record that states none."""
        content = line.text.strip()
        if line.truncated:
            return Row(line.number, content, {}, TOO_LARGE, truncated=True)
        try:
            record = orjson.loads(content)
        except orjson.JSONDecodeError as error:
            return Row(line.number, content, {}, f"not JSON: {error.msg}")
        if not isinstance(record, dict):
            return Row(line.number, content, {}, 'not a JSON object; each record is one, as in {"text": "..."}')
        return Row(line.number, content, event_fields(list(record.values()), self._columns_of(tuple(record)), kind))


def read_json_lines(lines: Lines, chosen: Mapping[str, str]) -> Iterator[Row]:
    reader = JsonReader(chosen)
    return (reader.row(line) for line in lines if line.truncated or line.text.strip())
