"""Unpacks an archive into a temporary folder, where a corpus's files can be read in any order."""

import shutil
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from retrieval.packing import Packed
from stream.errors import SourceError

MOST_MEMBERS, MOST_LEVELS = 1_000_000, 32

# They last as long as the process, because a post's images are read long after its row.
_FOLDERS: dict[object, TemporaryDirectory[str]] = {}


def unpacked(archive: Packed, path: Path | None) -> Path:
    """Each file is unpacked once. A pipe has no `path`."""
    key = (path.resolve(), path.stat().st_ctime_ns, path.stat().st_size) if path else object()
    if key not in _FOLDERS:
        folder = TemporaryDirectory(prefix="tocsin-")
        try:
            _unpack(archive, Path(folder.name))
        except BaseException:
            folder.cleanup()
            raise
        _FOLDERS[key] = folder
    return Path(_FOLDERS[key].name)


def _unpack(archive: Packed, folder: Path) -> None:
    """Only plain files and folders are made, so there is no link to lead out."""
    for count, (name, content) in enumerate(archive.members(lambda _: True), 1):
        parts = PurePosixPath(name.replace("\\", "/").lstrip("/")).parts
        if ".." in parts or "\0" in name or not 0 < len(parts) <= MOST_LEVELS:
            raise SourceError(f"its member {name[:100]!r} lies outside it, or more than {MOST_LEVELS} levels deep")
        if count > MOST_MEMBERS:
            raise SourceError(f"it holds more than {MOST_MEMBERS:,} files; unpack it first")
        target = folder.joinpath(*parts)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                shutil.copyfileobj(content, file)
        except OSError as error:
            raise SourceError(f"cannot unpack {name[:100]!r} into {folder.parent}: {error.strerror}") from None
