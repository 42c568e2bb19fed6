"""Answers a question about each post of some files."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import orjson
from more_itertools import chunked

from stream.cli.display import print_rows, printable, progress_bar, total_bytes
from stream.errors import SourceError
from stream.records.inputs import Post
from stream.records.outputs import DeadLetter
from stream.sources.files import check_files, read_files
from stream.sources.identity import identified
from stream.sources.rows import ReadOptions

AnswerT = TypeVar("AnswerT")
_POSTS_A_BATCH, _SHOWN_CHARACTERS = 64, 300


def ask(
    files: Sequence[Path],
    options: ReadOptions,
    answer: Callable[[list[str]], Sequence[AnswerT]],
    as_fields: Callable[[AnswerT], dict[str, Any]] | None,
    as_rows: Callable[[AnswerT], Iterable[tuple[str, str]]],
) -> None:
    """Prints JSON Lines if `as_fields` is given. A bad record is named on standard error, and the rest go on."""
    check_files(files, options)
    answered = refused = 0
    # On a terminal, the answers are the progress.
    with progress_bar(hidden=sys.stdout.isatty()) as bar:
        task = bar.add_task("Checking", total=total_bytes(files))
        for batch in chunked(
            identified(read_files(files, options, lambda size: bar.advance(task, size))), _POSTS_A_BATCH
        ):
            posts = []
            for record in batch:
                if isinstance(record, DeadLetter):
                    print(
                        printable(f"tocsin: skipped {record.source} line {record.line}: {record.cause}"),
                        file=sys.stderr,
                    )
                    refused += 1
                elif isinstance(record.event, Post):
                    posts.append((record.id, record.event.full_text))
            for (post_id, text), result in zip(posts, answer([text for _, text in posts]), strict=True):
                if as_fields:
                    sys.stdout.buffer.write(orjson.dumps({"id": post_id, **as_fields(result)}, default=vars) + b"\n")
                else:
                    print_rows([("Post", f"{post_id}: {text[:_SHOWN_CHARACTERS]}"), *as_rows(result), ("", "")])
            sys.stdout.flush()
            answered += len(posts)
    if refused and not answered:
        raise SourceError("no record could be used")
