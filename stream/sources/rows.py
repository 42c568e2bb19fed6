"""What every file format yields: one record's fields, or why it has none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from stream.errors import SourceError
from stream.records.fields import DateOrder
from stream.sources.formats import Format
from stream.sources.lines import MAX_RECORD_CHARACTERS, TOO_LARGE


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"
    date_order: DateOrder | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    format: Format | None = None


class Row(NamedTuple):
    line: int
    content: str
    fields: dict[str, Any]
    fault: str | None = None
    truncated: bool = False
    skipped: str | None = None
    """Why a sound record is no event."""
    part: str = ""
    """Follows the file's name, to tell apart the rows that share a line: a sheet, or a place in a page."""
    date_order: DateOrder | None = None
    """As its file shows or its corpus has it."""


def skipped(reason: str, line: int = 1) -> Row:
    return Row(line, "", {}, skipped=reason)


def event_row(line: int, fields: dict[str, Any]) -> Row:
    """For an event made from another shape. A dead letter then holds what can be corrected and sent again."""
    return Row(line, json_text(fields), fields)


def json_text(value: Any) -> str:
    try:
        return orjson.dumps(value).decode()
    except TypeError:
        return "(nested too deeply, or with too long a number, to be shown)"


def bounded(row: Row) -> Row:
    if len(row.content) <= MAX_RECORD_CHARACTERS:
        return row
    return Row(row.line, row.content[:MAX_RECORD_CHARACTERS], {}, TOO_LARGE, truncated=True)


class NoPostsError(SourceError):
    """A file or a sheet holds something else. Among others, it is skipped."""
