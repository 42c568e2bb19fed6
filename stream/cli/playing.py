"""What a replay shows with either driver."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from stream.cli.display import progress_bar, total_bytes
from stream.ordering.progress import Progress


class ProgressBar(Progress):
    """It fills once while the files are read, and again while they are played."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._bar, self._playing = progress_bar(), False
        self._task = self._bar.add_task("Reading", total=total_bytes(files))

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def read(self, size: int) -> None:
        self._bar.advance(self._task, size)

    def played(self, done: int, total: int, note: str) -> None:
        if not self._playing:
            self._bar.reset(self._task, total=total, completed=done)
            self._playing = True
        self._bar.update(self._task, completed=done, description=note)


def window_rows(outside: int, resumed_after: int) -> list[tuple[str, str]]:
    rows = (
        ("Left out", outside, "events before --since or from --until on"),
        ("Resumed after", resumed_after, "records"),
    )
    return [(name, f"{count:,} {unit}") for name, count, unit in rows if count]
