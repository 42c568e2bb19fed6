"""`tocsin index`"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from retrieval.errors import InputError
from stream.cli import flags
from stream.cli.display import print_rows, progress_bar, total_bytes
from stream.errors import SettingsError
from stream.settings import Settings

if TYPE_CHECKING:
    from retrieval.index.spool import Counts
    from retrieval.wikipedia.page import Page

app = typer.Typer(no_args_is_help=True, help="The Wikipedia index that evidence is drawn from.")


@app.command()
def add(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Wikipedia dumps, or lines of {title, text}.", readable=False),
    ] = None,
    article: Annotated[list[str] | None, typer.Option(metavar="TITLE", help="Get this from Wikipedia.")] = None,
    category: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Get its articles from Wikipedia.")] = None,
    download: Annotated[list[str] | None, typer.Option(metavar="URL", help="Download this dump and add it.")] = None,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Replace the whole index, once the new is ready.")] = False,
    workers: flags.WorkersFlag = None,
) -> None:
    """Add pages. One with the same title is replaced. After an interruption, the same command resumes."""
    from stream.knowledge import open_index

    settings = flags.start(workers=workers)
    if not (files or article or category or download):
        raise SettingsError("name a file, or give --article, --category or --download")
    for file in files or []:
        file.stat()
    # A server that is away shows before any download.
    open_index(settings).live_generation()
    downloads = [_download(settings, url) for url in download or []]
    try:
        counts = add_pages(settings, [*(files or []), *downloads], article or [], category or [], rebuild=rebuild)
    except InputError as error:
        # Or the same command would find the damaged file again.
        for path in (path for path in downloads if str(path) in str(error)):
            path.unlink(missing_ok=True)
        raise
    for path in downloads:
        path.unlink(missing_ok=True)
    rows = [("Added", f"{counts.articles:,} articles, in {counts.passages:,} passages")]
    if counts.left_out:
        rows.append(("Left out", f"{counts.left_out:,} pages: redirects, not articles, not English or without prose"))
    if counts.repeated:
        rows.append(("Repeated", f"{counts.repeated:,} pages were replaced by a later one with the same title"))
    print_rows([*rows, ("Index", describe_index(settings))])


@app.command()
def info() -> None:
    """Say where the index is, and how large."""
    print_rows([("Index", describe_index(flags.start()))])


def describe_index(settings: Settings) -> str:
    from stream.knowledge import open_index

    index = open_index(settings)
    return f"{index.size():,} passages in {index}"


def add_pages(
    settings: Settings,
    files: Sequence[Path],
    articles: Sequence[str] = (),
    categories: Sequence[str] = (),
    *,
    rebuild: bool = False,
) -> "Counts":
    from retrieval.index.building import build, job_name
    from retrieval.wikipedia.web import fetch_pages
    from stream.drivers.processes import own_processes
    from stream.knowledge import open_index

    index, from_api = open_index(settings), bool(articles or categories)
    job = settings.home.expanduser() / "indexing" / job_name(index, files, rebuild=rebuild, from_api=from_api)
    with progress_bar() as bar, own_processes(settings, settings.cores) as executor:
        task = bar.add_task("Reading pages", total=total_bytes(files))
        pages = _read(files, lambda done: bar.update(task, completed=done))
        if from_api:
            pages = chain(pages, fetch_pages(settings.wikipedia_api, settings.wikipedia_contact, articles, categories))

        def show(done: int, total: int) -> None:
            bar.update(task, description="Indexing", completed=done, total=total)

        return build(index, pages, job, executor, rebuild=rebuild, on_progress=show)


def _read(files: Sequence[Path], on_bytes: Callable[[int], None]) -> Iterator["Page | None"]:
    from retrieval.wikipedia.dumps import read_dump

    before = 0

    def show(position: int) -> None:
        on_bytes(before + position)

    for file in files:
        yield from read_dump(file, show)
        before += total_bytes([file]) or 0


def _download(settings: Settings, url: str) -> Path:
    from retrieval.wikipedia.web import download

    with progress_bar() as bar:
        task, folder = bar.add_task("Downloading"), settings.home.expanduser() / "downloads"
        return download(
            url, settings.wikipedia_contact, folder, lambda done, total: bar.update(task, completed=done, total=total)
        )
