"""Finds the rows in whatever a command is given: a file, a folder, an archive or standard input."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from more_itertools import spy

from retrieval.errors import InputError
from retrieval.packing import Packed
from stream.errors import SourceError
from stream.sources.content import read_content
from stream.sources.corpora.layouts import layouts_under
from stream.sources.corpora.mediaeval import ALIASES, IMAGE_SUFFIXES
from stream.sources.corpora.threads import KEY_FILES
from stream.sources.date_order import with_date_order
from stream.sources.folders import size_of, walk
from stream.sources.json_records import NO_TEXT
from stream.sources.platforms.exports import Exports
from stream.sources.rows import NoPostsError, ReadOptions, Row, skipped
from stream.sources.unpacking import unpacked

STANDARD_INPUT = Path("-")

_ROWS_BETWEEN_PROGRESS = 256
_ROWS_THAT_TELL = 20


class Found(NamedTuple):
    member: str
    """Its file's path within a folder or an archive, from the first slash."""
    folder: str | None
    row: Row


class Inputs:
    def __init__(self, options: ReadOptions, on_bytes: Callable[[int], None]) -> None:
        self._options, self._on_bytes = options, on_bytes
        self._exports = Exports(options.format, options.columns)

    def rows(self, path: Path) -> Iterator[Found]:
        with _explained(f"cannot read {path}"):
            if path != STANDARD_INPUT and path.is_dir():
                yield from self._folder(path.resolve(), self._on_bytes, in_archive=False)
            else:
                yield from self._file(path, self._on_bytes)

    def _file(
        self, path: Path, on_bytes: Callable[[int], None], *, in_folder: bool = False, in_archive: bool = False
    ) -> Iterator[Found]:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as raw:
            packed, file = Packed(raw), path if path != STANDARD_INPUT and path.is_file() else None
            if packed.is_archive:
                if in_archive:
                    raise NoPostsError("it is an archive inside another; unpack the outer one")
                folder = unpacked(packed, file)
                share = size_of(path) / max(1, size_of(folder))
                yield from self._folder(folder, lambda size: on_bytes(round(share * size)), in_archive=True)
                return
            rows = read_content(packed, file, self._exports, self._options)
            if in_folder:
                first, rows = spy(rows, _ROWS_THAT_TELL)
                if first and all(row.fault == NO_TEXT for row in first):
                    raise NoPostsError(NO_TEXT)
            reported, beside = 0, str(file.parent.resolve()) if file else None
            for count, row in enumerate(rows if self._options.date_order else with_date_order(rows), 1):
                yield Found("", beside, row)
                if count % _ROWS_BETWEEN_PROGRESS == 0:
                    on_bytes(packed.position - reported)
                    reported = packed.position
            on_bytes(packed.position - reported)

    def _folder(self, root: Path, on_bytes: Callable[[int], None], *, in_archive: bool) -> Iterator[Found]:
        """What was skipped is held back until there is a record, to be the cause if there is none."""
        held: list[Found] | None = []
        for found in self._members(root, on_bytes, in_archive=in_archive):
            if held is not None and found.row.skipped:
                held.append(found)
            else:
                yield from (*(held or ()), found)
                held = None
        if held is not None:
            cause = f" ({held[0].member[1:]}: {held[0].row.skipped})" if held else ""
            raise NoPostsError(f"it holds no file of posts{cause}")

    def _members(self, root: Path, on_bytes: Callable[[int], None], *, in_archive: bool) -> Iterator[Found]:
        layouts, start = layouts_under(root, self._options), len(str(root).rstrip("/"))
        for folder, folders, files in walk(root):
            for layout in layouts:
                if (entries := {*folders, *files}).intersection(layout.marks):
                    for path, row in layout.read(folder):
                        yield Found(str(path)[start:], str(folder), row)
                    taken = entries.intersection([*layout.marks, *layout.others])
                    on_bytes(sum(size_of(folder / name) for name in taken))
                    folders[:], files[:] = ([name for name in own if name not in taken] for own in (folders, files))
            for path in (folder / name for name in files):
                member = str(path)[start:]
                if _is_side_file(path):
                    on_bytes(size_of(path))
                    continue
                with _explained(member[1:]):
                    try:
                        if not path.is_file():
                            raise NoPostsError("it is not a plain file")
                        for found in self._file(path, on_bytes, in_folder=True, in_archive=in_archive):
                            yield Found(member + found.member, found.folder, found.row)
                    except NoPostsError as error:
                        on_bytes(size_of(path))
                        yield Found(member, None, skipped(str(error)))


def _is_side_file(path: Path) -> bool:
    """One that is read when a post refers to it."""
    return path.suffix.lower() in IMAGE_SUFFIXES or path.name == ALIASES or fnmatch(path.name, KEY_FILES)


@contextmanager
def _explained(place: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SourceError(f"{place}: {error.strerror or error}") from None
    # The last two are of an encoding that is unknown, or that the bytes do not follow.
    except (SourceError, InputError, UnicodeError, LookupError) as error:
        raise SourceError(f"{place}: {error}") from None
