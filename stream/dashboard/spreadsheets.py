"""Lists as CSV that a spreadsheet opens as text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson
from pydantic import BaseModel

# Also after a semicolon, tab or line break: where those separate cells, the quotes around this one are not seen.
_BEFORE_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[ "\u00a0]*+[=+\-@\uff1d\uff0b\uff0d\uff20])|^(?=[\t\r\n])""")
# Without it, Excel does not take the file for UTF-8.
_BYTE_ORDER_MARK = "\ufeff"


def as_csv(kind: type[BaseModel], pages: Iterable[Sequence[BaseModel]]) -> Iterator[str]:
    yield _BYTE_ORDER_MARK + _lines([kind.model_fields])
    for page in pages:
        yield _lines(map(_cell, item.model_dump(mode="json").values()) for item in page)


def _lines(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = " ".join(value)
    if isinstance(value, dict):
        value = orjson.dumps(value).decode()
    return _BEFORE_FORMULA.sub(r"\g<0>'", value) if isinstance(value, str) else value
