"""Failures of a whole run. A bad record is not one of them: it becomes a dead letter."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from detectors.errors import TocsinError


class SourceError(TocsinError):
    """A file cannot be read at all."""


class OutputError(TocsinError):
    """Results cannot be written."""


class UnavailableError(TocsinError):
    """The store or the broker cannot be used now. A worker waits for it; any other command stops."""


class BrokerError(TocsinError):
    """Kafka refuses something, and will until an operator acts."""


class SettingsError(TocsinError):
    """A flag, variable or settings file holds a bad value."""


def describe(error: ValidationError) -> str:
    """Each wrong field and what is wrong with it, on one line."""
    return describe_problems(error.errors(include_url=False, include_input=False))


def describe_problems(found: Sequence[Mapping[str, Any]]) -> str:
    problems = []
    for problem in found[:3]:
        field, message = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
        problems.append(f"{field}: {message}" if field else message)
    return "; ".join(problems)
