"""The folder that a replay writes: four files of JSON Lines, the store and a summary."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from io import FileIO
from pathlib import Path

from stream.errors import OutputError
from stream.records.outputs import OUTPUTS, Output, Published

STATE_FILE = "state.sqlite"
SUMMARY_FILE = "summary.json"
_OWN_FILES = (
    *(f"{name}.jsonl" for name in OUTPUTS.values()),
    STATE_FILE,
    f"{STATE_FILE}-wal",
    f"{STATE_FILE}-shm",
    SUMMARY_FILE,
)


def check_folder(path: Path, inputs: Sequence[Path], *, overwrite: bool) -> None:
    """Raises, without changing anything, if the run could not or should not write here."""
    with _writing(path):
        if path.exists() and any(path.iterdir()) and not overwrite:
            raise OutputError(f"{path} is not empty; choose another folder, or pass --overwrite")
        if {(path / name).resolve() for name in _OWN_FILES} & {source.resolve() for source in inputs}:
            raise OutputError(f"an input is one of the files that a replay writes in {path}; choose another folder")
        tempfile.TemporaryFile(dir=next(folder for folder in (path, *path.parents) if folder.exists())).close()


class RunFolder:
    def __init__(self, path: Path, files: dict[str, FileIO]) -> None:
        self.path = path
        self._files = files

    def append(self, records: Sequence[Published]) -> None:
        for kind, name in OUTPUTS.items():
            lines = [record.to_json() + b"\n" for record in records if type(record) is kind]
            self._append_whole(self._files[name], b"".join(lines))

    def _append_whole(self, file: FileIO, lines: bytes) -> None:
        unwritten = memoryview(lines)
        with _writing(self.path):
            end = file.tell()
            try:
                while unwritten:
                    unwritten = unwritten[file.write(unwritten) :]
            except OSError:
                file.truncate(end)
                raise

    def write_summary(self, summary: Output) -> None:
        with _writing(self.path):
            (self.path / SUMMARY_FILE).write_bytes(summary.to_json() + b"\n")


@contextmanager
def open_run_folder(path: Path) -> Iterator[RunFolder]:
    """Replaces an earlier run's files, and leaves any others alone."""
    with ExitStack() as stack:
        with _writing(path):
            path.mkdir(parents=True, exist_ok=True)
            for name in _OWN_FILES:
                (path / name).unlink(missing_ok=True)
            files = {name: stack.enter_context(FileIO(path / f"{name}.jsonl", "x")) for name in OUTPUTS.values()}
        yield RunFolder(path, files)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write to {path}: {error.strerror}") from None
