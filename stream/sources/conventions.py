"""Matches a record's column names to a convention: the usual names, or those of a corpus."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

from stream.records.fields import DateOrder
from stream.sources.columns import EVENTS, Columns, Layout, comparable, event_fields
from stream.sources.rows import Row


@dataclass(frozen=True)
class Convention:
    recognises: Callable[[Set[str]], bool] = lambda _: True
    """Is given the comparable names."""
    columns: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    amend: Callable[[dict[str, Any]], dict[str, Any]] = lambda fields: fields
    date_order: DateOrder | None = None
    quoted: bool = True
    layout: Layout = EVENTS
    shape: Callable[[Sequence[Any], Columns], dict[str, Any]] = event_fields


class Header:
    """Reads the values that stand under these names. The last convention is the fallback."""

    def __init__(self, names: Sequence[str], conventions: Sequence[Convention], chosen: Mapping[str, str]) -> None:
        present = set(map(comparable, names))
        self.names = names
        self.convention = own = next((own for own in conventions if own.recognises(present)), conventions[-1])
        self.columns = own.layout.find(names, {**own.columns, **chosen})
        self.usable = bool(self.columns.keys() & {*own.layout.essential, *own.columns})
        self._labels = {} if "label" in chosen else own.labels

    def row(self, line: int, content: str, values: Sequence[Any]) -> Row:
        fields = self.convention.shape(values, self.columns)
        if self._labels and (label := self._labels.get(str(fields.get("label")).removesuffix(".0"))):
            fields |= {"label": label, "label_as_written": fields["label"]}
        return Row(line, content, self.convention.amend(fields), date_order=self.convention.date_order)
