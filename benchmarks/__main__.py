"""`python -m benchmarks`"""

import os
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import embedded, evidence, search, streaming
from benchmarks.disputes import disputed_threads
from benchmarks.flags import Corpora
from benchmarks.grouping import pairwise_grouping
from benchmarks.images import recognition
from benchmarks.papers import commands as papers
from benchmarks.replies import reply_stance
from benchmarks.report import print_figures
from benchmarks.review import learning_from_review
from benchmarks.stance import flagged_by_stance
from benchmarks.traffic import Traffic
from detectors.kinds import MANIFEST_FILE
from stream.cli.rebuild import Exclude

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.add_typer(papers.app, name="paper")


@app.command()
def speed(corpora: Corpora) -> None:
    """Start-up, and posts a second beside a stock and a tuned DistilBERT pipeline."""
    print_figures(embedded.speed(Traffic(corpora)))


@app.command()
def scale(corpora: Corpora, posts: int = 1_000_000) -> None:
    """Rate and memory at the start and the end of a long replay."""
    print_figures(embedded.scale(Traffic(corpora), posts))


@app.command()
def reading(corpora: Corpora, posts: int = 10_000) -> None:
    """Processor time to read a record of each format, beside that to score a post; memory at ten times the input."""
    from benchmarks.reading import reading_costs

    print_figures(reading_costs(corpora, posts))


@app.command()
def accuracy(corpora: Corpora, exclude: Exclude = None) -> None:
    """The default model on test splits and on the texts excluded from its training; int8 beside fp32."""
    from benchmarks.accuracy import accuracy, agreement

    print_figures(accuracy(corpora, exclude or []))
    print_figures(agreement(Traffic(corpora)))


@app.command()
def kafka(corpora: Corpora) -> None:
    """Posts a second through a worker, beside the tuned peer. Needs TOCSIN_BROKERS."""
    print_figures(streaming.throughput(Traffic(corpora)))


@app.command()
def stages(corpora: Corpora) -> None:
    """Processor time a post in each stage, the broker and the store. Needs TOCSIN_BROKERS."""
    print_figures(streaming.stage_costs(Traffic(corpora)))


@app.command()
def steady(corpora: Corpora, rate: Annotated[int, typer.Option(help="Posts a second.")], minutes: float = 15) -> None:
    """Time from post to alert, and memory, under a steady load. Needs TOCSIN_BROKERS."""
    print_figures(streaming.steady(Traffic(corpora), rate, minutes))


@app.command()
def indexing(corpora: Corpora) -> None:
    """Passages indexed a second, and search latency. Also on Elasticsearch, if TOCSIN_ELASTICSEARCH is set."""
    print_figures(search.indexing(corpora))


@app.command()
def verdicts(corpora: Corpora, exclude: Exclude = None) -> None:
    """Evidence and verdicts for the claims excluded from calibration."""
    print_figures(evidence.verdicts(corpora, exclude or []))


@app.command()
def levels(corpora: Corpora, exclude: Exclude = None) -> None:
    """What each query level finds alone, for the same claims."""
    print_figures(evidence.levels(corpora, exclude or []))


@app.command()
def matching(corpora: Corpora) -> None:
    """Matching against a large bank, and a replay with it and an index."""
    print_figures(evidence.matching(corpora))


@app.command()
def stance() -> None:
    """How many posts that assert, debunk, question or report a banked claim are flagged."""
    print_figures(flagged_by_stance())


@app.command()
def grouping(corpora: Corpora) -> None:
    """Pairwise F1 of narratives against fact-checks and stories."""
    print_figures(pairwise_grouping(corpora))


@app.command()
def replies(corpora: Corpora) -> None:
    """The stance of replies on RumourEval's test split."""
    print_figures(reply_stance(corpora))


@app.command()
def disputes(corpora: Corpora) -> None:
    """How many rumours and other threads are marked as disputed."""
    print_figures(disputed_threads(corpora))


@app.command()
def review(
    corpora: Corpora,
    model: Annotated[Path, typer.Option(help="A folder for a model that has not seen monkeypox, trained if missing.")],
    exclude: Exclude = None,
) -> None:
    """Precision and recall on Monkeypox, with and without answers to the first alerts."""
    if not (model / MANIFEST_FILE).exists():
        from benchmarks.unseen_model import train_without_monkeypox

        train_without_monkeypox(corpora, exclude or [], model)
    print_figures(learning_from_review(corpora, model.resolve()))


@app.command()
def dashboard(
    corpora: Corpora,
    run: Annotated[Path, typer.Option(help="A folder for the replay that is served, made if missing.")],
    posts: int = 100_000,
) -> None:
    """The API's latency, and the time until an alert is on screen, with 50 subscribers. Needs chromium."""
    from benchmarks.dashboard import latency, prepare

    if not run.exists():
        prepare(Traffic(corpora), posts, run)
    print_figures(latency(run))


@app.command()
def images(corpora: Corpora) -> None:
    """How often a changed image is known again, and a different one mistaken for it."""
    print_figures(recognition(corpora))


# The peers are timed on one thread.
os.environ["TOKENIZERS_PARALLELISM"] = "false"
app()
