"""Turns the rows of input files into events or dead letters."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from stream.records.inputs import Event, InvalidEventError, parse_event
from stream.records.internal import Origin
from stream.records.outputs import DeadLetter
from stream.sources.inputs import STANDARD_INPUT, Inputs
from stream.sources.lines import UNDECODED
from stream.sources.notices import Notice, Notices, log_notice
from stream.sources.rows import ReadOptions, Row


class Parsed(NamedTuple):
    event: Event
    origin: Origin
    size: int
    fields: dict[str, Any]
    """As read, with the counts that a dataset collected after the fact."""
    folder: str | None = None
    """Where its images' paths start. An archive's lasts until this process ends."""


def check_files(paths: Sequence[Path], options: ReadOptions) -> None:
    """Raises for a missing or unusable file before any work is done."""
    for path in paths:
        # A pipe can be read only once.
        if not (path == STANDARD_INPUT or path.is_fifo() or path.is_char_device()):
            next(Inputs(options, lambda _: None).rows(path), None)


def read_files(
    paths: Sequence[Path],
    options: ReadOptions,
    on_bytes: Callable[[int], None] = lambda _: None,
    on_notice: Callable[[Notice], None] = log_notice,
) -> Iterator[Parsed | DeadLetter]:
    """An item for every event or bad record, in file order.

    `on_bytes` hears of the bytes read since its last call. After each path, `on_notice` hears of what was skipped.
    """
    inputs = Inputs(options, on_bytes)
    for path, name in zip(paths, _source_names(paths), strict=True):
        notices = Notices(options)
        for member, folder, row in inputs.rows(path):
            origin = Origin(_encodable(name + member + row.part), row.line)
            notices.take(row, origin)
            if not row.skipped:
                yield parse_row(row, origin, options, folder)
        notices.tell(on_notice)


def _source_names(paths: Sequence[Path]) -> Iterator[str]:
    """File names, numbered from the second time that one occurs."""
    seen: Counter[str] = Counter()
    for path in paths:
        name = "stdin" if path == STANDARD_INPUT else path.name or path.resolve().name
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}({seen[name]})"


def _encodable(name: str) -> str:
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()


def parse_row(row: Row, origin: Origin, options: ReadOptions, folder: str | None = None) -> Parsed | DeadLetter:
    fault = row.fault
    if not row.content.isascii() and UNDECODED.search(row.content):
        fault = f"not valid {options.encoding}; give the file's --encoding, such as cp1252"
    if fault is None:
        try:
            event = parse_event(row.fields, options.date_order or row.date_order)
            return Parsed(event, origin, len(row.content), row.fields, folder)
        except InvalidEventError as error:
            fault = str(error)
    return origin.dead_letter(row.content, "read", fault, truncated=row.truncated)
