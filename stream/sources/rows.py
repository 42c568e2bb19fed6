"""What every file format yields: one record's fields, or why it has none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from stream.records.fields import DateOrder
from stream.sources.formats import Format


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
