"""Splits JSON that is not one record a line into its records."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from stream.errors import SourceError
from stream.sources.lines import Line

MAX_DOCUMENT_CHARACTERS = 32_000_000

_CHUNK_CHARACTERS = 1 << 16
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")


def values_in(file: TextIO) -> Iterator[Line]:
    """The text of each value, or of each item of a value that is an array. Its `number` counts them."""
    decoder, text, start, lines_before, number, in_array = json.JSONDecoder(), "", 0, 0, 0, False
    while True:
        start = _BETWEEN_VALUES.match(text, start).end()  # type: ignore[union-attr]
        if text.startswith("]" if in_array else "[", start):
            start, in_array = start + 1, not in_array
            continue
        try:
            _, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # The value may only be longer than what has been read.
            fault = f"at line {lines_before + error.lineno} ({error.msg})"
            lines_before, text, start = lines_before + text.count("\n", 0, start), text[start:], 0
            if len(text) > MAX_DOCUMENT_CHARACTERS:
                raise SourceError(
                    f"the JSON is malformed {fault}, or an object is longer than {MAX_DOCUMENT_CHARACTERS:,} "
                    "characters; write its records as an array or as JSON Lines"
                ) from None
            if not (more := file.read(max(_CHUNK_CHARACTERS, len(text)))):
                if text or in_array:
                    raise SourceError(f"the JSON is cut short or malformed {fault}") from None
                return
            text += more
        except (RecursionError, ValueError):
            raise SourceError(f"JSON value {number + 1} is nested too deeply, or has too long a number") from None
        else:
            number += 1
            yield Line(number, text[start:end], truncated=False)
            start = end


def listed_in(value: Any) -> list[Any] | None:
    """The records of a value that is not one itself, if it is clear which they are."""
    if _is_list_of(value, dict):
        return list(value)
    if not isinstance(value, dict) or not value:
        return None
    members = list(value.values())
    # pandas writes {"columns": [...], "data": [[...]]}, {index: record} or, by default, {column: {index: cell}}.
    if (
        isinstance(names := value.get("columns"), list)
        and _is_list_of(value.get("data"), list)
        and _is_list_of(names, str)
    ):
        return [dict(zip(names, cells, strict=False)) for cells in value["data"]]
    if _is_list_of(members, dict):
        if all(own.keys() == members[0].keys() for own in members) and members[0] and all(map(str.isdigit, members[0])):
            return [{name: cells[index] for name, cells in value.items()} for index in members[0]]
        if all(map(str.isdigit, value)):
            return members
    lists = [own for own in members if _is_list_of(own, dict)]
    return lists[0] if len(lists) == 1 else None


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(own, kind) for own in value)
