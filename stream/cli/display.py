"""Prints results for people. A post's text is shown as text, never as markup or terminal codes."""

from collections.abc import Iterable
from pathlib import Path

import regex
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text

from stream.sources.folders import size_of

_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]+")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def error_line(error: Exception) -> str:
    if isinstance(error, OSError):
        return printable(f"tocsin: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
    return printable(f"tocsin: {error}")


def print_rows(rows: Iterable[tuple[str, str]]) -> None:
    table = Table.grid(Column(style="bold", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(table)


def progress_bar(*, hidden: bool = False) -> Progress:
    """On standard error, and only on a terminal."""
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    disable = hidden or not console.is_terminal
    return Progress(*columns, console=console, transient=True, disable=disable, redirect_stdout=False)


def total_bytes(files: Iterable[Path]) -> int | None:
    """The length of a progress bar over these files and folders; None for pipes."""
    return sum(map(size_of, files)) or None
