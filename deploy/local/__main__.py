"""`deploy/services`"""

import logging
import shlex
import shutil
import subprocess
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from deploy.local import programs
from deploy.local.server import Server, ServiceError
from deploy.local.servers import Elasticsearch, Kafka, PostgreSQL


class Name(StrEnum):
    KAFKA = "kafka"
    POSTGRESQL = "postgresql"
    ELASTICSEARCH = "elasticsearch"


_SERVERS: dict[Name, type[Server]] = {Name.KAFKA: Kafka, Name.POSTGRESQL: PostgreSQL, Name.ELASTICSEARCH: Elasticsearch}

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
Names = Annotated[list[Name] | None, typer.Argument(help="Default: all.")]
Instance = Annotated[str, typer.Option(help="A name for a separate set of servers, with its own ports and data.")]


@app.command()
def up(
    names: Names = None,
    instance: Instance = "default",
    secure: Annotated[bool, typer.Option("--secure", help="TLS and passwords for Kafka and Elasticsearch.")] = False,
) -> None:
    """Start the servers that are not running, and print their settings as `export` lines."""
    servers = _servers(names, instance, secure=secure)
    for server in servers:
        server.start()
    for server in servers:
        server.wait()
        for name, value in server.settings().items():
            print(f"export {name}={shlex.quote(value)}")


@app.command()
def down(
    names: Names = None,
    instance: Instance = "default",
    erase: Annotated[bool, typer.Option("--erase", help="Also delete their data.")] = False,
) -> None:
    """Stop the servers. A later `up` finds their data and ports again."""
    for server in _servers(names, instance):
        server.stop()
        if erase:
            shutil.rmtree(server.folder)
    if not any(_folder(instance).iterdir()):
        _folder(instance).rmdir()


def _servers(names: list[Name] | None, instance: str, *, secure: bool = False) -> list[Server]:
    return [_SERVERS[name](_folder(instance) / name, secure=secure) for name in names or Name]


def _folder(instance: str) -> Path:
    return programs.HOME / f"run-{Path(instance).name}"


logging.getLogger("kafka").setLevel(logging.CRITICAL)
try:
    app(prog_name="deploy/services")
except (ServiceError, subprocess.CalledProcessError) as error:
    sys.exit(f"deploy/services: {error}")
