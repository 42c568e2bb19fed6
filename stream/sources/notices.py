"""Tells of what was read in a way that a user might not expect, or not at all."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import structlog

from stream.records.internal import Origin
from stream.sources.rows import ReadOptions, Row

_MOST_REASONS = 20
_ROUNDED_ID = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d")


class Notice(NamedTuple):
    message: str
    records: int
    first: Origin
    skipped: bool
    """Whether these gave neither an event nor a dead letter. A file or a sheet counts as one."""


def log_notice(notice: Notice) -> None:
    structlog.get_logger().warning(notice.message, count=notice.records, first=str(notice.first))


class Notices:
    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._counts = Counter[str]()
        self._firsts: dict[str, tuple[Origin, bool]] = {}

    def take(self, row: Row, origin: Origin) -> None:
        if row.skipped:
            message = f"skipped: {row.skipped}"
            known = message in self._counts or len(self._counts) < _MOST_REASONS
            self._count(message if known else "skipped for other reasons", origin, skipped=True)
        if row.date_order and not self._options.date_order:
            self._count(f"dates are read as {row.date_order}; --date-order overrides that", origin)
        if row.fields.get("image_ids") and "images" not in row.fields:
            self._count("no image folder beside the table has the images of these posts", origin)
        if isinstance(given := row.fields.get("id"), str) and _ROUNDED_ID.fullmatch(given):
            self._count("a spreadsheet has rounded these ids; posts that now share one are kept apart", origin)

    def tell(self, listener: Callable[[Notice], None]) -> None:
        for message, count in self._counts.items():
            listener(Notice(message, count, *self._firsts[message]))

    def _count(self, message: str, origin: Origin, *, skipped: bool = False) -> None:
        self._counts[message] += 1
        self._firsts.setdefault(message, (origin, skipped))
