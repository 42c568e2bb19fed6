"""A text file's lines, numbered and bounded in length."""

import re
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple, Self, TextIO

MAX_RECORD_CHARACTERS = 1_000_000
TOO_LARGE = f"the record is longer than {MAX_RECORD_CHARACTERS:,} characters"

# What the "surrogateescape" handler leaves for a byte that the encoding does not allow.
UNDECODED = re.compile("[\udc80-\udcff]")


class Line(NamedTuple):
    number: int
    text: str
    truncated: bool


class Lines:
    def __init__(self, file: TextIO, longest: int = MAX_RECORD_CHARACTERS) -> None:
        self._file, self._longest = file, longest
        self._number = 0
        self._returned: deque[Line] = deque()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Line:
        if self._returned:
            return self._returned.popleft()
        rest = text = self._file.readline(self._longest + 2)
        if not text:
            raise StopIteration
        self._number += 1
        truncated = len(text.rstrip("\r\n")) > self._longest
        while truncated and rest and not rest.endswith(("\n", "\r")):
            rest = self._file.readline(MAX_RECORD_CHARACTERS)
        # Files joined end to end keep a byte-order mark at the start of each part.
        return Line(self._number, text.removeprefix("\ufeff"), truncated)

    def put_back(self, lines: Iterable[Line]) -> None:
        self._returned.extendleft(reversed(list(lines)))
