"""Reads CSV and its kin: a header row that names the columns, then a record a row."""

import csv
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from stream.errors import SourceError
from stream.sources.columns import EVENTS, Columns, Layout, event_fields
from stream.sources.lines import MAX_RECORD_CHARACTERS, TOO_LARGE, Line, Lines
from stream.sources.rows import Row

_DELIMITERS = ",;\t|"
# Room for a title, notes and empty rows above the header.
_HEADER_SEARCH_LINES = 20

Shape = Callable[[Sequence[str], Columns], dict[str, Any]]


@dataclass(frozen=True)
class _Header:
    line: int
    delimiter: str
    names: list[str]
    columns: dict[str, list[int]]


def read_table(
    lines: Lines, chosen: Mapping[str, str], layout: Layout = EVENTS, shape: Shape = event_fields
) -> Iterator[Row]:
    """Raises SourceError at once if the file has no usable header."""
    csv.field_size_limit(2 * MAX_RECORD_CHARACTERS)
    return _rows(lines, _find_header(lines, chosen, layout), shape)


def _find_header(lines: Lines, chosen: Mapping[str, str], layout: Layout) -> _Header:
    top = list(islice(lines, _HEADER_SEARCH_LINES))
    candidates = [
        _Header(index, delimiter, names, columns)
        for index, line in enumerate(top)
        for delimiter in _DELIMITERS
        for names in csv.reader([line.text.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True)
        if (columns := layout.find(names, chosen)).keys() & layout.essential and "\0" not in line.text
    ]
    if not candidates:
        first, field = next((line.text.strip() for line in top if line.text.strip()), ""), layout.essential[0]
        raise SourceError(
            f"no {field} column in the header {first[:100]!r}; name it with --map {field}=COLUMN, "
            "or give --encoding if the file is not UTF-8"
        )
    # A title above the header can be a single word such as "Text"; the header names more.
    header = max(candidates, key=lambda header: (len(header.names) > 1 and len(header.columns), -header.line))
    for field, column in chosen.items():
        if column and field not in header.columns:
            raise SourceError(f"--map {field}={column}: no such column among {', '.join(header.names)[:200]!r}")
    for positions in header.columns.values():
        if len(positions) > 1:
            raise SourceError(f"two columns are named {header.names[positions[0]]!r}; rename one")
    lines.put_back(top[header.line + 1 :])
    return header


def _rows(lines: Lines, header: _Header, shape: Shape) -> Iterator[Row]:
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        size = 0
        for line in lines:
            size = len(line.text) + (size if taken else 0)
            taken.append(line)
            if line.truncated or size > MAX_RECORD_CHARACTERS + len("\r\n"):
                raise csv.Error(TOO_LARGE)
            yield line.text

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=header.delimiter, strict=True, skipinitialspace=True):
                if any(map(str.strip, cells)) and cells != header.names:
                    yield _row(taken, cells, header, shape)
                taken.clear()
        except csv.Error as error:
            # An unclosed quote swallows the rows below it, so only its own line is given up.
            first, *swallowed = taken
            lines.put_back(swallowed)
            taken.clear()
            fault = TOO_LARGE if first.truncated else f"a quote is unclosed or misplaced ({error})"
            yield Row(first.number, first.text.rstrip("\r\n"), {}, fault, first.truncated)
        else:
            return


def _row(taken: list[Line], cells: list[str], header: _Header, shape: Shape) -> Row:
    number, content = taken[0].number, "".join(line.text for line in taken).rstrip("\r\n")
    if len(header.names) == 1 and len(cells) > 1:
        # With one column, a comma separates nothing.
        cells = [content]
    if any(map(str.strip, cells[len(header.names) :])):
        fault = f"{len(cells)} cells under a header of {len(header.names)}; quote text that holds {header.delimiter!r}"
        return Row(number, content, {}, fault)
    return Row(number, content, shape(cells, header.columns))
