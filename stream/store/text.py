"""A text column that holds and sorts any string alike in SQLite and PostgreSQL."""

import re
from typing import Any

from sqlalchemy import Dialect, Text, TypeDecorator

_ESCAPE = "\x01"
_ESCAPED = re.compile(f"{_ESCAPE}(.)")


class _PostgresText(TypeDecorator[str]):
    """PostgreSQL refuses the character NUL. It is stored as two characters, in a way that keeps the order."""

    impl = Text(collation="C")
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace(_ESCAPE, f"{_ESCAPE}1").replace("\0", f"{_ESCAPE}0")

    def process_result_value(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else _ESCAPED.sub(lambda escaped: chr(int(escaped[1])), value)


AnyText = Text().with_variant(_PostgresText(), "postgresql")
