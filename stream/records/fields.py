"""The field types of input records, with the spellings and limits that each accepts."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum
from functools import lru_cache
from typing import Annotated, Any

from dateutil import parser as date_parser
from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationInfo

MAX_TEXT_CHARACTERS = 100_000
# In UTF-8. PostgreSQL limits the size of a key.
MAX_ID_BYTES = 512
MAX_NESTING = 16

_LONGEST_TIME = 64
_GROUPED_DIGITS = re.compile(r"\d{1,3}(?:[,' \u00a0\u202f]\d{3})+|\d{1,3}(?:\.\d{3}){2,}")
_POINT_OR_GROUP = re.compile(r"\d{1,3}\.\d{3}")
_EXPONENT = re.compile(r"\d(?:\.\d+)?[eE]\+?\d\d?")
_NUMBER = re.compile(r"-?\d+(?:\.\d*)?")
_YEAR_LAST = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)(?!\d)")
_YEAR_FIRST = re.compile(r"\d{4}\D|\d{8}")
# dateutil reads "GMT+2" as POSIX does, two hours behind; people mean two ahead.
_ZONE_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)")
# Smaller numbers are years, YYYYMMDD or spreadsheet day counts more often than times before March 1973.
_SMALLEST_UNIX_TIME = 100_000_000
# Two, so that a missing year, month or day shows up as a disagreement.
_DEFAULTS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC))
_ISO_OR_UNIX = TypeAdapter(datetime)


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


def _id(value: Any) -> Any:
    if isinstance(value, float):
        if not value.is_integer() or abs(value) >= 2**53:
            raise ValueError("this number may have lost digits; write ids as strings")
        value = int(value)
    return str(value) if type(value) is int else value


def _short(value: str) -> str:
    if len(value.encode()) > MAX_ID_BYTES:
        raise ValueError(f"longer than {MAX_ID_BYTES} bytes")
    return value


def _shallow(value: Any, levels: int = MAX_NESTING) -> Any:
    if isinstance(value, list | dict):
        if not levels:
            raise ValueError(f"nested more than {MAX_NESTING} deep")
        for member in value.values() if isinstance(value, dict) else value:
            _shallow(member, levels - 1)
    return value


def _count(value: Any) -> Any:
    if isinstance(value, str):
        if _GROUPED_DIGITS.fullmatch(value):
            return re.sub(r"\D", "", value)
        if _EXPONENT.fullmatch(value):
            return float(value)
        if _POINT_OR_GROUP.fullmatch(value):
            raise ValueError(f"the point in {value} may group thousands or start decimals; write the count without it")
    return value


def _time(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str):
        return value
    if len(value) > _LONGEST_TIME:
        raise ValueError("too long to be a time")
    if _NUMBER.fullmatch(value) and abs(float(value)) < _SMALLEST_UNIX_TIME:
        if len(value) != len("YYYYMMDD"):
            raise ValueError(
                f"the number {value} is not clearly a time; use ISO 8601, or a date format in a spreadsheet"
            )
    else:
        # Twitter's spelling and the standard ones are read many times faster than by dateutil.
        with suppress(ValueError):
            if value[:1].isalpha():
                return datetime.strptime(value, "%a %b %d %H:%M:%S %z %Y")
            return _ISO_OR_UNIX.validate_python(value)
    return _spelt_time(value, info.context)


def orders_allowed(value: str) -> set[DateOrder] | None:
    """For a date in figures with the year last, the orders that would not give it a month past the twelfth."""
    if not (date := _YEAR_LAST.match(value)):
        return None
    months = {DateOrder.MONTH_FIRST: date[1], DateOrder.DAY_FIRST: date[3]}
    return {order for order, month in months.items() if int(month) <= 12}


@lru_cache(maxsize=1024)
def _spelt_time(value: str, order: DateOrder | None) -> datetime:
    spelling, allowed = _ZONE_BEFORE_OFFSET.sub(" ", value), orders_allowed(value)
    # dateutil would swap them without a word.
    if order and allowed and order not in allowed:
        raise ValueError(f"{value!r} is not {order}; give the right --date-order, or use ISO 8601")
    day_first_choices = [own is DateOrder.DAY_FIRST for own in ([order] if order else allowed or DateOrder)]
    if _YEAR_FIRST.match(value):
        day_first_choices = [False]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", date_parser.UnknownTimezoneWarning)
            readings = [
                {date_parser.parse(spelling, default=default, dayfirst=day_first) for day_first in day_first_choices}
                for default in _DEFAULTS[: 1 if allowed else None]
            ]
    except date_parser.UnknownTimezoneWarning:
        raise ValueError(f"the zone in {value!r} is ambiguous; give an offset such as +02:00") from None
    except (ValueError, OverflowError):
        raise ValueError(f"{value!r} is not a time; use ISO 8601") from None
    if readings[0] != readings[-1]:
        raise ValueError(f"{value!r} lacks a year, month or day")
    if len(readings[0]) > 1:
        raise ValueError(f"{value!r} may have the day or the month first; say which with --date-order")
    return readings[0].pop()


def _in_utc(time: datetime) -> datetime:
    if not 1900 <= time.year <= 9000:
        raise ValueError(f"the year {time.year} is out of range")
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_BYTES), BeforeValidator(_id), AfterValidator(_short)]
Shallow = AfterValidator(_shallow)
Text = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]
Count = Annotated[int, Field(ge=0, le=10**12), BeforeValidator(_count)]
Time = Annotated[datetime, BeforeValidator(_time), AfterValidator(_in_utc)]
