"""A text column that holds, sorts and searches any string alike in SQLite and PostgreSQL."""

import re
from typing import Any

from sqlalchemy import ColumnElement, Dialect, FunctionElement, Text, TypeDecorator, literal
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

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


class _Like(FunctionElement[bool]):
    """Blind to ASCII case. SQLAlchemy's own form lowers every text first, which SQLite's LIKE has no need of."""

    inherit_cache = True


@compiles(_Like)
def _compile_like(element: _Like, compiler: SQLCompiler, **options: Any) -> str:
    text, pattern = element.clauses
    like = text.like if compiler.dialect.name == "sqlite" else text.ilike
    return compiler.process(like(pattern, escape="/"), **options)


def contains(text: ColumnElement[Any], part: str) -> ColumnElement[bool]:
    escaped = re.sub(r"[%_/]", r"/\g<0>", part)
    return _Like(text, literal(f"%{escaped}%", text.type))
