"""Finds a table's header below any title, and reads the rows under it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from more_itertools import map_reduce

from stream.errors import SourceError
from stream.sources.conventions import Convention, Header
from stream.sources.rows import NoPostsError, Row, bounded, skipped

# Room for a title, notes and empty rows above the header.
SEARCHED_ROWS = 20

_TOTALS = re.compile(r"\s*(?:grand )?(?:totals?|sum):?\s*", re.IGNORECASE)
_IDS = ("id", "post_id", "parent_id")


class Candidate(NamedTuple):
    position: int
    names: Sequence[str]
    delimiter: str = ""

    @property
    def width(self) -> int:
        return sum(bool(name.strip()) for name in self.names)


def find_header(
    candidates: Iterable[Candidate], conventions: Sequence[Convention], chosen: Mapping[str, str], advice: str = ""
) -> tuple[Candidate, Header]:
    filled = [(own, Header(own.names, conventions, chosen)) for own in candidates if any(map(str.strip, own.names))]
    usable = [pair for pair in filled if pair[1].usable]
    if not usable:
        first, field = ",".join(filled[0][0].names) if filled else "", conventions[-1].layout.essential[0]
        raise NoPostsError(
            f"no {field} column in the header {first[:100]!r}; name it with --map {field}=COLUMN{advice}"
        )
    # A title can be a single word such as "Text", and a post can hold one. A header names more, or fits more rows.
    widths = Counter((own.delimiter, own.width) for own, _ in filled)
    readings = map_reduce((own for own, _ in usable), lambda own: own.position)
    fits = {position: min(widths[own.delimiter, own.width] for own in alike) for position, alike in readings.items()}
    found, header = max(usable, key=lambda own: (len(own[1].columns), fits[own[0].position], -own[0].position))
    for field, column in chosen.items():
        if column and field not in header.columns:
            raise SourceError(f"--map {field}={column}: no such column among {', '.join(header.names)[:200]!r}")
    for positions in header.columns.values():
        if len(positions) > 1:
            raise SourceError(f"two columns are named {header.names[positions[0]]!r}; rename one")
    return found, header


def holds_a_record(cells: Sequence[str], header: Header) -> bool:
    """Tables that were joined end to end repeat their header."""
    return any(map(str.strip, cells)) and cells != header.names


def table_row(line: int, cells: Sequence[Any], header: Header, content: str | None = None) -> Row:
    """`content` is the row as written, in a format that has such a thing."""
    row = header.row(line, content or "\t".join(map(str, cells)), cells)
    if row.fields.get("text") == "" and _TOTALS.fullmatch(str(cells[0])):
        return skipped("a row of totals", line)
    for name in _IDS:
        # A column of whole numbers gets its points from one empty cell, and would no longer match another.
        if isinstance(given := row.fields.get(name), str) and given.endswith(".0") and given[:-2].isdigit():
            row.fields[name] = given[:-2]
    return bounded(row)
