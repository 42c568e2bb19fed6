"""The tree of commands."""

from importlib.metadata import version
from typing import Annotated

import typer

from stream.cli import (
    check,
    claims,
    compare,
    demo,
    doctor,
    evaluate,
    follow,
    index,
    rebuild,
    redrive,
    replay,
    report,
    schemas,
    serve,
    tail,
    topics,
    train,
    verify,
    worker,
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(demo.demo)
app.command()(check.check)
app.command()(replay.replay)
app.command()(report.report)
app.command()(compare.compare)
app.command()(follow.follow)
app.command()(serve.serve)
app.command()(serve.reviews)
app.command()(verify.verify)
app.command()(evaluate.evaluate)
app.command()(worker.worker)
app.command()(tail.tail)
app.command()(redrive.redrive)
app.command()(doctor.doctor)
app.command()(schemas.schemas)
app.add_typer(index.app, name="index")
app.add_typer(claims.app, name="claims")
app.add_typer(topics.app, name="topics")
train.app.add_typer(rebuild.app)
app.add_typer(train.app, name="train")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tocsin {version('tocsin')}")
        raise typer.Exit


@app.callback()
def tocsin(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Tocsin finds the false claims that are spreading in a stream of posts."""
