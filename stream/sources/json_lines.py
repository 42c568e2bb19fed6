"""Parses one record of JSON."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

import orjson
from pydantic_core import from_json

from stream.sources.columns import EVENTS, event_fields
from stream.sources.lines import TOO_LARGE, Line
from stream.sources.rows import Row

NOT_AN_OBJECT = 'not a JSON object; each record is one, as in {"text": "..."}'


def parse_json(content: str) -> Any:
    """Raises ValueError with a dead letter's cause."""
    try:
        value = orjson.loads(content)
    except orjson.JSONDecodeError as error:
        # Python and pandas write a missing value as NaN.
        with suppress(ValueError):
            return from_json(content.encode())
        raise ValueError(f"not JSON: {error.msg}") from None
    # orjson rounds an integer of more than 64 bits.
    if isinstance(value, dict) and any(type(own) is float and own >= 2**64 for own in value.values()):
        return from_json(content)
    return value


class JsonReader:
    """Reads Tocsin's own records, as they arrive on a topic."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        self._columns_of = lru_cache(maxsize=32)(partial(EVENTS.find, chosen=chosen))

    def row(self, line: Line, kind: str = "post") -> Row:
        """`kind` is that of a record that states none."""
        content = line.text.strip()
        if line.truncated:
            return Row(line.number, content, {}, TOO_LARGE, truncated=True)
        try:
            record = parse_json(content)
        except ValueError as error:
            return Row(line.number, content, {}, str(error))
        if not isinstance(record, dict):
            return Row(line.number, content, {}, NOT_AN_OBJECT)
        return Row(line.number, content, event_fields(list(record.values()), self._columns_of(tuple(record)), kind))
