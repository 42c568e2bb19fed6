"""Reads Parquet, a few rows at a time."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import IO, Any

import pyarrow
import pyarrow.parquet

from detectors.errors import first_line
from retrieval.packing import check_expansion
from stream.errors import SourceError
from stream.sources.conventions import Convention
from stream.sources.rows import Row
from stream.sources.tables.cells import spelt
from stream.sources.tables.header import Candidate, find_header, table_row

_ROWS_A_BATCH, _BUFFER_BYTES = 256, 1 << 16


def read_parquet(file: IO[bytes], conventions: Sequence[Convention], chosen: Mapping[str, str]) -> Iterator[Row]:
    """A row's line is its number, from 1."""
    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        check_expansion(file.seek(0, 2), sum(group.total_byte_size for group in groups))
        _, header = find_header([Candidate(0, table.schema_arrow.names)], conventions, chosen)
        used, number = sorted({header.names[position] for position, *_ in header.columns.values()}), 0
        for batch in table.iter_batches(_ROWS_A_BATCH, columns=used, use_threads=False):
            columns = [_cells(batch[name]) if name in used else repeat("") for name in header.names]
            for cells in zip(*columns, strict=False):
                number += 1
                if any(cells):
                    yield table_row(number, cells, header)
    except (pyarrow.ArrowException, OSError, OverflowError, ValueError) as error:
        raise SourceError(f"it is not Parquet that can be read ({first_line(error)})") from None


def _cells(column: Any) -> list[Any]:
    if pyarrow.types.is_timestamp(column.type):
        # Python has no nanoseconds. The values are UTC already, whatever zone they are shown in.
        column = column.cast(pyarrow.timestamp("us"), safe=False)
    return [cell if isinstance(cell, list | dict) else spelt(cell) for cell in column.to_pylist()]
