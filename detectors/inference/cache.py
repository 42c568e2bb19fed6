"""The user's cache of downloaded and compiled models."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock


def cached_folder(name: str, build: Callable[[Path], None]) -> Path:
    """The folder of this name, filled by `build` on first use. It appears whole or not at all."""
    folder = platformdirs.user_cache_path("tocsin") / name
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{name}.lock")):
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                draft = Path(scratch, name)
                draft.mkdir()
                build(draft)
                draft.rename(folder)
    return folder
