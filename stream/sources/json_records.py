"""Turns the JSON values of a file into rows, whether they are plain records, a platform's, or lists of either."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

from stream.sources.conventions import Convention, Header
from stream.sources.json_documents import listed_in
from stream.sources.json_lines import NOT_AN_OBJECT, parse_json
from stream.sources.lines import TOO_LARGE, Line
from stream.sources.platforms.exports import Exports
from stream.sources.rows import ReadOptions, Row, bounded, event_row, json_text, skipped

NO_TEXT = "text: Field required; name it with --map text=KEY"
NOT_AN_EVENT = "a platform's record that is no post, reply, repost, like or delete"
_WRAPPERS = ("data", "items", "posts", "records", "results", "rows", "statuses", "tweets")


class JsonRecords:
    def __init__(self, conventions: Sequence[Convention], exports: Exports, options: ReadOptions) -> None:
        self._header_of = lru_cache(maxsize=32)(partial(Header, conventions=conventions, chosen=options.columns))
        self._exports, self._mapped_text = exports, options.columns.get("text", "text")

    def rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        for line in lines:
            if content := line.text.strip():
                rows = self._rows(line, content)
                if len(rows) == 1:
                    yield bounded(rows[0])
                else:
                    yield from (bounded(row)._replace(part=f"[{place}]") for place, row in enumerate(rows, 1))

    def _rows(self, line: Line, content: str) -> list[Row]:
        if line.truncated:
            return [Row(line.number, content, {}, TOO_LARGE)]
        try:
            value = parse_json(content)
        except ValueError as error:
            return [Row(line.number, content, {}, str(error))]
        if not (listed := self._listed(value)):
            return self._record_rows(line.number, content, value)
        return [row for record in listed for row in self._record_rows(line.number, json_text(record), record)]

    def _listed(self, value: Any) -> list[Any] | None:
        """None if the value is itself a record."""
        if isinstance(value, dict):
            columns = self._header_of(tuple(value)).columns
            # A field's name may head a whole column, and an API's "message" is not a post.
            named = (list(value.values())[columns[field][0]] for field in ("text", "kind", "id") if field in columns)
            text_key = list(value)[columns["text"][0]] if "text" in columns else None
            is_post = text_key in ("text", self._mapped_text) or ("id" in columns and text_key not in (None, "message"))
            wraps = not is_post and any(isinstance(value.get(name), list) for name in _WRAPPERS)
            if (not wraps and any(not isinstance(own, dict | list) for own in named)) or self._exports.recognises(
                value
            ):
                return None
        return listed_in(value)

    def _record_rows(self, line: int, content: str, record: Any) -> list[Row]:
        if not isinstance(record, dict):
            return [Row(line, content, {}, NOT_AN_OBJECT)]
        try:
            events = self._exports.events_of(record)
        except ValueError as error:
            return [Row(line, content, {}, str(error))]
        if events is not None:
            return [event_row(line, event) for event in events] or [skipped(NOT_AN_EVENT, line)]
        header = self._header_of(tuple(record))
        return [header.row(line, content, list(record.values())) if header.usable else Row(line, content, {}, NO_TEXT)]
