"""Reads CSV and its kin."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from stream.sources.conventions import Convention, Header
from stream.sources.lines import MAX_RECORD_CHARACTERS, TOO_LARGE, Line, Lines
from stream.sources.rows import Row
from stream.sources.tables.header import SEARCHED_ROWS, Candidate, find_header, holds_a_record, table_row

DELIMITERS = ",;\t|"


def read_delimited(
    lines: Lines, conventions: Sequence[Convention], chosen: Mapping[str, str], delimiters: str = DELIMITERS
) -> Iterator[Row]:
    """Raises SourceError at once if the file has no usable header."""
    csv.field_size_limit(2 * MAX_RECORD_CHARACTERS)
    top = list(islice(lines, SEARCHED_ROWS))
    if not any(line.text.strip() for line in top) and not any(line.text.strip() for line in lines):
        return iter(())
    candidates = (
        Candidate(position, names, delimiter)
        for position, line in enumerate(top)
        if "\0" not in line.text
        for delimiter in delimiters
        for names in csv.reader([line.text.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True)
    )
    found, header = find_header(candidates, conventions, chosen, ", or give --encoding if the file is not UTF-8")
    lines.put_back(top[found.position + 1 :])
    # A corpus without quoting is published with tabs. Any other copy has been through a spreadsheet.
    quoted = header.convention.quoted or found.delimiter != "\t" or '"' in top[found.position].text
    return _rows(lines, header, found.delimiter, '"' if quoted else None)


def _rows(lines: Lines, header: Header, delimiter: str, quote: str | None) -> Iterator[Row]:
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
            for cells in csv.reader(feed(), delimiter=delimiter, quotechar=quote, strict=True, skipinitialspace=True):
                if holds_a_record(cells, header):
                    yield _row(taken, cells, header, delimiter, quote)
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


def _row(taken: list[Line], cells: list[str], header: Header, delimiter: str, quote: str | None) -> Row:
    number, content = taken[0].number, "".join(line.text for line in taken).rstrip("\r\n")
    if len(header.names) == 1 and len(cells) > 1:
        # With one column, a comma separates nothing.
        cells = [content]
    if any(map(str.strip, cells[len(header.names) :])):
        fault = f"{len(cells)} cells under a header of {len(header.names)}; quote text that holds {delimiter!r}"
        return Row(number, content, {}, fault)
    if quote is None and len(cells) < len(header.names):
        return Row(number, content, {}, "the row is broken across lines, which a table without quoting cannot have")
    return table_row(number, cells, header, content)
