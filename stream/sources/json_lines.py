"""Reads JSON Lines: one object a line."""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial

import orjson

from stream.sources.columns import event_fields, find_columns
from stream.sources.lines import TOO_LARGE, Lines
from stream.sources.rows import Row


def read_json_lines(lines: Lines, chosen: Mapping[str, str]) -> Iterator[Row]:
    columns_of = lru_cache(maxsize=32)(partial(find_columns, chosen=chosen))
    for line in lines:
        content = line.text.strip()
        if line.truncated:
            yield Row(line.number, content, {}, TOO_LARGE, truncated=True)
        elif content:
            try:
                record = orjson.loads(content)
            except orjson.JSONDecodeError as error:
                yield Row(line.number, content, {}, f"not JSON: {error.msg}")
                continue
            if isinstance(record, dict):
                yield Row(line.number, content, event_fields(list(record.values()), columns_of(tuple(record))))
            else:
                yield Row(line.number, content, {}, 'not a JSON object; each line needs one, as in {"text": "..."}')
