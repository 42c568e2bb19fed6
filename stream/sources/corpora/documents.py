"""Reads the small JSON files of which a corpus's folders are made."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stream.errors import SourceError
from stream.sources.columns import remapped
from stream.sources.json_documents import MAX_DOCUMENT_CHARACTERS
from stream.sources.json_lines import parse_json
from stream.sources.platforms.events import Converter, Fields
from stream.sources.rows import ReadOptions, Row, bounded, event_row, json_text, skipped

FileRows = Iterator[tuple[Path, Row]]


def json_files(folder: Path) -> list[Path]:
    return [folder / name for name in sorted(own.name for own in folder.glob("*.json")) if not name.startswith(".")]


def rows_of(path: Path, convert: Converter, options: ReadOptions) -> FileRows:
    """A file that is broken costs only its own events. Their lines count them."""
    content = _text(path, options.encoding)
    try:
        value = parse_json(content)
    except ValueError as error:
        yield path, bounded(Row(1, content, {}, str(error)))
        return
    for line, record in enumerate(value if isinstance(value, list) else [value], 1):
        try:
            rows = [event_row(line, remapped(event, record, options.columns)) for event in convert(record)]
        except ValueError as error:
            rows = [Row(line, json_text(record), {}, str(error))]
        for row in rows or [skipped("a placeholder, or a copy of its thread's post", line)]:
            yield path, bounded(row)


def annotations_in(path: Path) -> Fields:
    """A broken file of labels stops the read, since posts would silently lack them."""
    try:
        value: Any = parse_json(_text(path, "utf-8"))
    except ValueError as error:
        raise SourceError(f"{path.name} in {path.parent.name} is {error}") from None
    return value if isinstance(value, dict) else {}


def _text(path: Path, encoding: str) -> str:
    with path.open("rb") as file:
        content = file.read(min(path.stat().st_size, MAX_DOCUMENT_CHARACTERS))
    return content.decode(encoding, "surrogateescape").removeprefix("\ufeff")
