"""The folder that a replay writes: four files of JSON Lines, the store, a summary and a report."""

import fcntl
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO
from pathlib import Path

from stream.errors import OutputError
from stream.records.outputs import OUTPUTS, AlertEvent, Output, Published

STATE_FILE = "state.sqlite"
SUMMARY_FILE = "summary.json"
REPORT_FILE = "report.html"
_ALERTS = OUTPUTS[AlertEvent]
_ACCOUNTS = (SUMMARY_FILE, REPORT_FILE)
_OWN_FILES = (
    STATE_FILE,
    f"{STATE_FILE}-wal",
    f"{STATE_FILE}-shm",
    *(f"{name}.jsonl" for name in OUTPUTS.values()),
    *_ACCOUNTS,
)


def check_folder(path: Path, inputs: Sequence[Path], *, may_be_used: bool) -> None:
    """Raises, without changing anything, if the run could not or should not write here."""
    with _writing(path):
        if path.exists() and any(path.iterdir()) and not may_be_used:
            raise OutputError(f"{path} is not empty; choose another folder, or pass --overwrite")
        own = [(path / name).resolve() for name in _OWN_FILES if (path / name).exists()]
        if any(file.is_relative_to(source.resolve()) for source in inputs for file in own):
            raise OutputError(f"an input is or holds a file that a replay writes in {path}; choose another folder")
        tempfile.TemporaryFile(dir=next(folder for folder in (path, *path.parents) if folder.exists())).close()


@contextmanager
def reserved(path: Path) -> Iterator[None]:
    """Makes the folder, and keeps other replays out of it for as long as this process lives."""
    with ExitStack() as stack:
        with _writing(path):
            path.mkdir(parents=True, exist_ok=True)
            stack.callback(os.close, folder := os.open(path, os.O_RDONLY))
        # Some network file systems cannot lock a folder.
        with suppress(OSError):
            try:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise OutputError(f"another replay is writing to {path}") from None
        yield


class RunFolder:
    def __init__(self, path: Path, files: dict[str, FileIO]) -> None:
        self.path = path
        self._files = files

    def append(self, records: Sequence[Published]) -> None:
        for kind, name in OUTPUTS.items():
            lines = [record.to_json() + b"\n" for record in records if type(record) is kind]
            self._append_whole(self._files[name], b"".join(lines))

    def replace_alerts(self, pages: Iterable[Sequence[bytes]]) -> None:
        file = self._files[_ALERTS]
        with _writing(self.path):
            file.truncate(file.seek(0))
        for events in pages:
            self._append_whole(file, b"".join(event + b"\n" for event in events))

    def sizes(self) -> dict[str, int]:
        """What a resumed run keeps of each file. It takes the alerts from the store."""
        return {name: file.tell() for name, file in self._files.items()} | {_ALERTS: 0}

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
        write_file(self.path / SUMMARY_FILE, summary.to_json() + b"\n")


def write_file(path: Path, content: bytes) -> None:
    with _writing(path.parent):
        path.write_bytes(content)


@contextmanager
def open_run_folder(path: Path, kept_sizes: Mapping[str, int]) -> Iterator[RunFolder]:
    """Replaces an earlier run's files or, given sizes, goes on from there. Leaves any other files alone."""
    with ExitStack() as stack:
        with _writing(path):
            for name in _ACCOUNTS if kept_sizes else _OWN_FILES:
                (path / name).unlink(missing_ok=True)
            files = {name: stack.enter_context(FileIO(path / f"{name}.jsonl", "a")) for name in OUTPUTS.values()}
            for name, size in kept_sizes.items():
                if files[name].tell() < size:
                    raise OutputError(f"cannot resume: {files[name].name} has lost lines; pass --overwrite")
                files[name].truncate(files[name].seek(size))
        yield RunFolder(path, files)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write to {path}: {error.strerror}") from None
