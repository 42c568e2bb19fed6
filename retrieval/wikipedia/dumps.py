"""Reads the pages of a file in any supported format."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path

from retrieval.errors import InputError
from retrieval.files import first_byte, read_file
from retrieval.wikipedia.json_dump import json_pages
from retrieval.wikipedia.page import MAX_PAGE_CHARACTERS, Page
from retrieval.wikipedia.xml_dump import xml_pages


def read_dump(path: Path, on_position: Callable[[int], None] = lambda _: None) -> Iterator[Page | None]:
    """None stands for a page that is not an English article."""
    return read_file(path, _pages, on_position)


def _pages(file: io.BufferedReader) -> Iterator[Page | None]:
    for page in xml_pages(file) if first_byte(file) == b"<" else json_pages(file):
        if page and len(page.text) > MAX_PAGE_CHARACTERS:
            raise InputError(f"the page {page.title[:80]!r} is longer than {MAX_PAGE_CHARACTERS:,} characters")
        yield page
