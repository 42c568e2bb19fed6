"""Opens input files and turns their rows into events or dead letters."""

import io
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from stream.errors import SourceError
from stream.records.inputs import Event, InvalidEventError, parse_event
from stream.records.internal import Origin
from stream.records.outputs import DeadLetter
from stream.sources.json_lines import read_json_lines
from stream.sources.lines import UNDECODED, Lines
from stream.sources.rows import ReadOptions, Row
from stream.sources.table import read_table

_JSON_SUFFIXES = (".jsonl", ".ndjson")
_ROWS_BETWEEN_PROGRESS = 256


class Parsed(NamedTuple):
    event: Event
    origin: Origin
    size: int
    fields: dict[str, Any]
    """As read, with the counts that a dataset collected after the fact."""
    folder: str | None = None


def check_files(paths: Sequence[Path], options: ReadOptions) -> None:
    """Raises for a missing or unusable file before any work is done."""
    for path in paths:
        # A pipe can be read only once.
        if not (path.is_fifo() or path.is_char_device()):
            with _opened(path, options):
                pass


def read_files(
    paths: Sequence[Path], options: ReadOptions, on_bytes: Callable[[int], None] = lambda _: None
) -> Iterator[Parsed | DeadLetter]:
    """One item for every record, in file order. `on_bytes` hears of the bytes read since its last call."""
    for path, name in zip(paths, _source_names(paths), strict=True):
        with _opened(path, options) as (rows, file):
            # A pipe has no folder.
            reported, folder = 0, str(path.parent.resolve()) if path.is_file() else None
            for count, row in enumerate(rows, 1):
                yield parse_row(row, Origin(name, row.line), options, folder)
                if count % _ROWS_BETWEEN_PROGRESS == 0 and file.seekable():
                    on_bytes(file.tell() - reported)
                    reported = file.tell()
            if file.seekable():
                on_bytes(file.tell() - reported)


def _source_names(paths: Sequence[Path]) -> Iterator[str]:
    """File names, numbered from the second time that one occurs."""
    seen: Counter[str] = Counter()
    for path in paths:
        name = path.name.encode(errors="backslashreplace").decode()
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}({seen[name]})"


@contextmanager
def _opened(path: Path, options: ReadOptions) -> Iterator[tuple[Iterator[Row], io.BufferedReader]]:
    try:
        with (
            path.open("rb") as raw,
            io.TextIOWrapper(raw, options.encoding, errors="surrogateescape", newline="") as file,
        ):
            yield _rows(Lines(file), path, options), raw
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from None
    except (SourceError, UnicodeError, LookupError) as error:
        raise SourceError(f"cannot read {path}: {error}") from None


def _rows(lines: Lines, path: Path, options: ReadOptions) -> Iterator[Row]:
    first = next((line for line in lines if line.text.strip()), None)
    if first is None:
        return iter(())
    lines.put_back([first])
    start = first.text.strip()
    if "\0" in start[:8]:
        raise SourceError("it is not UTF-8 text; unpack it, export it as CSV, or give its --encoding (such as utf-16)")
    if start in ("{", "[") or start.startswith("[{"):
        raise SourceError("it is one JSON document; write one object a line, as `jq -c '.[]'` does")
    if start.startswith("{") or path.suffix.lower() in _JSON_SUFFIXES:
        return read_json_lines(lines, options.columns)
    return read_table(lines, options.columns)


def parse_row(row: Row, origin: Origin, options: ReadOptions, folder: str | None = None) -> Parsed | DeadLetter:
    fault = row.fault
    if not row.content.isascii() and UNDECODED.search(row.content):
        fault = f"not valid {options.encoding}; give the file's --encoding, such as cp1252"
    if fault is None:
        try:
            return Parsed(parse_event(row.fields, options.date_order), origin, len(row.content), row.fields, folder)
        except InvalidEventError as error:
            fault = str(error)
    return origin.dead_letter(row.content, "read", fault, truncated=row.truncated)
