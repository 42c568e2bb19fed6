"""Tells a file's format from its content, and reads it in that format."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from retrieval.packing import Packed
from stream.sources.corpora.layouts import ONLY_FOLDERS
from stream.sources.corpora.tables import conventions_for
from stream.sources.formats import Format
from stream.sources.json_documents import MAX_DOCUMENT_CHARACTERS, values_in
from stream.sources.json_records import JsonRecords
from stream.sources.lines import Lines
from stream.sources.platforms.exports import PLATFORMS, Exports
from stream.sources.rows import NoPostsError, ReadOptions, Row, bounded
from stream.sources.tables.delimited import DELIMITERS, read_delimited

_CONTAINERS = (Format.CSV, Format.TSV, Format.EXCEL, Format.PARQUET, Format.JSON, Format.JSON_LINES, Format.TEXT)
# An array, or an object whose first line goes on in the next. A title such as "[Draft]" is neither.
_JSON_DOCUMENT = re.compile(r'\[\s*[{\[\]"]|\[\s*$|\{(?:[^\r\n]*[{\[])?[ \t]*[\r\n]|\{[^\r\n]*,\s*[\r\n]\s*"')
_JSON_LINES_SUFFIXES = {".jsonl", ".ndjson"}


def read_content(packed: Packed, path: Path | None, exports: Exports, options: ReadOptions) -> Iterator[Row]:
    """A pipe has no `path`."""
    if options.format in ONLY_FOLDERS:
        raise NoPostsError(f"--format {options.format} reads that corpus's folder, or an archive of it")
    conventions = conventions_for(path, options.format)
    container = options.format if options.format in _CONTAINERS else _container(packed, path, options)
    if container is Format.EXCEL:
        from stream.sources.tables.workbook import read_workbook

        return read_workbook(packed.seekable, conventions, options.columns)
    if container is Format.PARQUET:
        from stream.sources.tables.parquet import read_parquet

        return read_parquet(packed.seekable, conventions, options.columns)
    text = io.TextIOWrapper(packed.content, options.encoding, errors="surrogateescape", newline="")
    if container is Format.TEXT:
        posts = ((line.number, line.text.rstrip("\r\n")) for line in Lines(text) if line.text.strip())
        return (bounded(Row(number, words, {"text": words})) for number, words in posts)
    if container in (Format.CSV, Format.TSV):
        return read_delimited(
            Lines(text), conventions, options.columns, "\t" if container is Format.TSV else DELIMITERS
        )
    values = values_in(text) if container is Format.JSON else Lines(text, MAX_DOCUMENT_CHARACTERS)
    return JsonRecords(conventions, exports, options).rows(values)


def _container(packed: Packed, path: Path | None, options: ReadOptions) -> Format:
    if packed.is_workbook:
        return Format.EXCEL
    if packed.head.startswith(b"PAR1"):
        return Format.PARQUET
    start = packed.head.decode(options.encoding, "replace").removeprefix("\ufeff").lstrip()
    if "\0" in start[:8]:
        raise NoPostsError("it is not UTF-8 text; export it as CSV, or give its --encoding (such as utf-16)")
    if _JSON_DOCUMENT.match(start):
        return Format.JSON
    is_json = start.startswith("{") or options.format in PLATFORMS or (path and _JSON_LINES_SUFFIXES & {*path.suffixes})
    return Format.JSON_LINES if is_json else Format.CSV
