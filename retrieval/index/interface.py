"""What both back ends do. They see terms, never text to parse."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol


class Passage(NamedTuple):
    title: str
    section: str
    text: str
    url: str | None
    revised: str | None


class Entry(NamedTuple):
    """A passage with its terms, separated by spaces."""

    passage: Passage
    terms: str
    """Of the title and the text."""
    title_terms: str


Pages = dict[str, list[Entry]]
"""Each page's entries, by the page's key."""


class Query(NamedTuple):
    scored: Sequence[str]
    """Terms that rank a passage, by BM25."""
    required: Sequence[str] = ()
    """Terms that a passage or its title must all have. They do not count toward its rank."""
    in_title: Sequence[str] = ()
    """Terms that count again where they are in the title."""
    limit: int = 10


class Writer(Protocol):
    def put(self, pages: Pages) -> None:
        """Each page replaces any with its key."""

    def commit(self) -> None:
        """What has been put now survives a crash."""


class Index(ABC):
    """Any method may raise SearchError. Those that read raise NoIndexError before the first `publish`."""

    @abstractmethod
    def size(self) -> int:
        """The number of passages."""

    @abstractmethod
    def frequencies(self, terms: Sequence[str]) -> list[int]:
        """How many passages have each term."""

    @abstractmethod
    def search(self, queries: Sequence[Query]) -> list[list[Passage]]:
        """Each query's best passages, in order."""

    @abstractmethod
    def live_generation(self) -> str | None:
        """A generation is one whole copy of the index. Readers see only the live one."""

    @abstractmethod
    def generations(self) -> list[str]:
        """The live one, and any that are being built."""

    @abstractmethod
    def writer(self, generation: str) -> AbstractContextManager[Writer]:
        """Makes the generation if it is new."""

    @abstractmethod
    def publish(self, generation: str) -> None:
        """Makes it the live one, in one step, and removes the one that was."""

    @abstractmethod
    def discard(self, generation: str) -> None: ...
