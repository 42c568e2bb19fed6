"""Lists what a folder holds."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

# What systems and spreadsheets leave behind, and what describes a dataset.
_NOT_DATA = re.compile(r"\..*|~\$.*|__MACOSX|(?:readme|licen[cs]e)(?:\.\w+)?|.*\.md", re.IGNORECASE)


def walk(root: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    """As os.walk, by name. Links to folders are not followed, and a folder that cannot be listed is an error."""

    def fail(error: OSError) -> None:
        raise error

    for folder, folders, files in os.walk(root, onerror=fail):
        for names in (folders, files):
            names[:] = sorted(name for name in names if not _NOT_DATA.fullmatch(name))
        yield Path(folder), folders, files


def size_of(path: Path) -> int:
    """Of a file, or of all that a folder holds. A pipe has none."""
    if path.is_dir():
        return sum(size_of(folder / name) for folder, _, files in walk(path) for name in files)
    return path.stat().st_size if path.is_file() else 0
