"""Reads the sheets of Excel and OpenDocument workbooks, one in memory at a time."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from detectors.errors import first_line
from stream.errors import SourceError
from stream.sources.conventions import Convention
from stream.sources.rows import NoPostsError, Row, skipped
from stream.sources.tables.cells import spelt
from stream.sources.tables.header import SEARCHED_ROWS, Candidate, find_header, holds_a_record, table_row


def read_workbook(file: IO[bytes], conventions: Sequence[Convention], chosen: Mapping[str, str]) -> Iterator[Row]:
    """Every visible sheet that has a usable header."""
    file.seek(0)
    try:
        with CalamineWorkbook.from_filelike(file) as workbook:
            yield from _sheets(workbook, conventions, chosen)
    except BaseException as error:
        # A panic in Rust arrives as a class that cannot be imported.
        if isinstance(error, CalamineError) or type(error).__name__ == "PanicException":
            raise SourceError(f"it is not a workbook that can be read ({first_line(error)}); save it as CSV") from None
        raise


def _sheets(workbook: CalamineWorkbook, conventions: Sequence[Convention], chosen: Mapping[str, str]) -> Iterator[Row]:
    sheets = [own for own in workbook.sheets_metadata if own.typ == SheetTypeEnum.WorkSheet]
    left_out: list[Row] = []
    for own in sheets:
        part = f"[{own.name}]" if len(sheets) > 1 else ""
        try:
            if own.visible != SheetVisibleEnum.Visible:
                raise NoPostsError("the sheet is hidden")
            for row in _rows(workbook.get_sheet_by_name(own.name, load_merged_cells=False), conventions, chosen):
                yield row._replace(part=part) if part else row
        except NoPostsError as error:
            left_out.append(skipped(str(error))._replace(part=part))
    if left_out and len(left_out) == len(sheets):
        raise NoPostsError(left_out[0].skipped)
    yield from left_out


def _rows(sheet: CalamineSheet, conventions: Sequence[Convention], chosen: Mapping[str, str]) -> Iterator[Row]:
    numbered = enumerate((list(map(spelt, cells)) for cells in sheet.iter_rows()), 1)
    top = list(islice((pair for pair in numbered if any(pair[1])), SEARCHED_ROWS))
    if not top:
        raise NoPostsError("the sheet is empty")
    # Every row is as wide as the sheet, which would make a title look like a header.
    candidates = (Candidate(position, _trimmed(cells)) for position, (_, cells) in enumerate(top))
    found, header = find_header(candidates, conventions, chosen)
    for number, cells in chain(top[found.position + 1 :], numbered):
        if holds_a_record(cells[: len(header.names)], header):
            yield table_row(number, cells, header)


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(position for position, cell in enumerate(cells) if cell) + 1]
