from pathlib import Path

import pytest

from stream.records.outputs import DeadLetter
from stream.sources.files import read_files
from stream.sources.rows import ReadOptions


class Reading:
    """All that comes of reading some paths."""

    def __init__(self, *paths, **options):
        self.notices, sizes = [], []
        self.items = list(read_files(list(map(Path, paths)), ReadOptions(**options), sizes.append, self.notices.append))
        self.bytes = sum(sizes)
        self.letters = [item for item in self.items if isinstance(item, DeadLetter)]
        self.parsed = [item for item in self.items if not isinstance(item, DeadLetter)]
        self.events = [item.event for item in self.parsed]
        self.skipped = sum(notice.records for notice in self.notices if notice.skipped)

    def of(self, kind):
        return [event for event in self.events if event.kind == kind]


@pytest.fixture(scope="session")
def reading():
    return Reading
