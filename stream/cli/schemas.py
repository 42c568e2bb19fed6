"""`tocsin schemas`"""

from pathlib import Path
from typing import Annotated

import orjson
import typer

from stream.cli import flags
from stream.drivers.kafka.topics import Names


def schemas(out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write or replace them.")]) -> None:
    """Write a JSON Schema for each record, and an AsyncAPI description of the topics."""
    from stream.drivers.kafka.contract import documents

    out.mkdir(parents=True, exist_ok=True)
    for name, document in documents(Names.of(flags.start(), None)).items():
        (out / name).write_bytes(orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
        print(out / name)
