"""Failures of the index and the bank."""

from detectors.errors import TocsinError


class InputError(TocsinError):
    """A dump, a download or a file of fact-checks cannot be used. Nothing has been changed."""


class SearchError(TocsinError):
    """The index cannot be used now."""


class NoIndexError(SearchError):
    def __init__(self) -> None:
        super().__init__("there is no Wikipedia index; build one with `tocsin index add`")
