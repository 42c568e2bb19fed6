"""Reads files of fact-checks: tables, JSON documents and JSON Lines."""

import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from retrieval.bank.shapes import Fields, claim_review_fields, fact_check_of, reviews_in
from retrieval.errors import InputError
from retrieval.files import read_file
from retrieval.records import FactCheck
from stream.errors import SourceError
from stream.sources.columns import FACT_CHECKS, named_values
from stream.sources.conventions import Convention
from stream.sources.lines import Lines
from stream.sources.rows import ReadOptions, Row
from stream.sources.tables.delimited import read_delimited

_MAX_CHARACTERS = 400_000_000
_TABLE = Convention(layout=FACT_CHECKS, shape=named_values)
_CONTENT = re.compile(r"[^\s\ufeff]")
_LINE_END = re.compile(r"[ \r]*\n")


def refuse(problem: str) -> None:
    raise SourceError(f"{problem}; nothing was added. Correct it, or pass --skip-bad")


def read_fact_checks(
    paths: Sequence[Path],
    options: ReadOptions,
    default_rating: str | None = None,
    on_bad: Callable[[str], None] = refuse,
) -> list[FactCheck]:
    """Each once. `on_bad` hears of each record that cannot be used."""
    found: dict[str, FactCheck] = {}
    for path in paths:
        for place, record in read_file(path, partial(_records, options)):
            try:
                check = fact_check_of(_fields(record, options), default_rating)
                if found.get(check.claim_id, check).claim != check.claim:
                    raise ValueError(f"another claim has the id {check.claim_id!r}")
            except ValueError as error:
                on_bad(f"{path} {place}: {error}")
            else:
                found[check.claim_id] = check
    return list(found.values())


def _records(options: ReadOptions, raw: io.BufferedReader) -> Iterator[tuple[str, Any]]:
    try:
        text = io.TextIOWrapper(raw, options.encoding, errors="surrogateescape", newline="").read(_MAX_CHARACTERS + 1)
        if len(text) > _MAX_CHARACTERS:
            raise InputError(f"it is longer than {_MAX_CHARACTERS:,} characters; split it")
        if "\0" in text[:8]:
            raise InputError("it is not UTF-8 text; export it as CSV, or give its --encoding (such as utf-16)")
        if (start := _CONTENT.search(text)) and start[0] in "{[":
            yield from _json_records(text)
        elif start:
            for row in read_delimited(Lines(io.StringIO(text, newline="")), [_TABLE], options.columns):
                yield f"line {row.line}", row
    except json.JSONDecodeError as error:
        raise InputError(f"the JSON is cut short or malformed at line {error.lineno} ({error.msg})") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except (SourceError, ValueError, LookupError) as error:
        raise InputError(str(error)) from None


def _json_records(text: str) -> Iterator[tuple[str, Any]]:
    """One document, or one after another. After a line that was a whole one, a broken line spoils only itself."""
    decoder, end, counted, line, by_line = json.JSONDecoder(), 0, 0, 1, False
    while found := _CONTENT.search(text, end):
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        if by_line:
            end = text.find("\n", start) + 1 or len(text)
            try:
                document = json.loads(text[start:end])
            except json.JSONDecodeError as error:
                document = Row(line, "", {}, f"the JSON is cut short or malformed ({error.msg})")
        else:
            document, end = decoder.raw_decode(text, start)
            by_line = text.find("\n", start, end) < 0 and bool(_LINE_END.match(text, end))
        for number, record in enumerate(reviews_in(document), 1):
            yield f"line {line}" + ("" if record is document else f", record {number}"), record


def _fields(record: Any, options: ReadOptions) -> Fields:
    if isinstance(record, Row):
        if record.fault:
            raise ValueError(record.fault)
        return record.fields
    if not isinstance(record, dict):
        raise ValueError('it is not a fact-check; the simplest is {"claim": "...", "rating": "False"}')
    if "claimReviewed" in record:
        return claim_review_fields(record)
    return named_values(list(record.values()), FACT_CHECKS.find(list(record), options.columns))
