"""Failures that a user can fix, each told in one line."""


class TocsinError(Exception):
    """The message names the bad value, the likely cause and the way out."""


class ModelError(TocsinError):
    """A model cannot be found, downloaded or loaded."""


class TrainingError(TocsinError):
    """The examples or options cannot produce a model."""


def first_line(error: object) -> str:
    """A library's error, cut to fit in one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
