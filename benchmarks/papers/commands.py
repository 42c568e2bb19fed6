"""`python -m benchmarks paper`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from benchmarks.flags import Corpora
from benchmarks.report import print_figures
from detectors.acim import design as acim_design
from detectors.training.options import PAPER_ENCODER, TrainingOptions
from detectors.ueei import design as ueei_design
from stream.cli.rebuild import Exclude
from stream.logs import configure_logs
from stream.settings import Settings

app = typer.Typer(no_args_is_help=True, help="The papers' experiments. Each resumes from what is in --work.")
Work = Annotated[Path, typer.Option(help="A folder for checkpoints.")]
_DEFAULT_WORK = Path("build", "papers")


@app.callback()
def start() -> None:
    configure_logs("info")


@app.command()
def fusion(
    corpus: Annotated[str, typer.Argument(help="constraint, fnir or monkeypox")],
    corpora: Corpora,
    epochs: int = 3,
    encoder: str = PAPER_ENCODER,
    clean: Annotated[bool, typer.Option("--clean", help="Remove the marks that give a corpus's classes away.")] = False,
    exclude: Exclude = None,
    work: Work = _DEFAULT_WORK,
) -> None:
    """Classification, ablations, propagation, CPS, and transfer to the other two corpora."""
    from benchmarks.papers.fusion import Corpus, fusion_paper
    from detectors.training.default import excluded_keys

    options, own = TrainingOptions(encoder=encoder, epochs=epochs), f"{corpus}-{Path(encoder).name}-{epochs}-{clean}"
    print_figures(fusion_paper(corpora, Corpus(corpus), options, excluded_keys(exclude or []), work / own, clean=clean))


@app.command()
def ueei(
    corpus: Annotated[str, typer.Argument(help="politifact, gossipcop, weibo, pheme or pheme-events")],
    corpora: Corpora,
    without: Annotated[list[ueei_design.Part] | None, typer.Option()] = None,
    work: Work = _DEFAULT_WORK,
) -> None:
    """UEEI beside TF-IDF. Evidence comes from the index in TOCSIN_HOME."""
    from benchmarks.papers.ueei import Corpus, ueei_paper
    from stream.knowledge import training_evidence

    print_figures(ueei_paper(corpora, Corpus(corpus), without or [], training_evidence(Settings()), work))


@app.command()
def acim(
    corpus: Annotated[Literal["mediaeval", "pheme"], typer.Argument()],
    corpora: Corpora,
    without: Annotated[list[acim_design.Part] | None, typer.Option()] = None,
    work: Work = _DEFAULT_WORK,
) -> None:
    """ACIM beside TF-IDF."""
    from benchmarks.papers.acim import acim_paper

    print_figures(acim_paper(corpora, corpus, without or [], work))


@app.command()
def false_alarms(corpora: Corpora, exclude: Exclude = None) -> None:
    """The shipped UEEI and ACIM models on ordinary posts, and on test splits."""
    from benchmarks.papers import shipped
    from detectors.training.default import excluded_keys

    print_figures(shipped.false_alarms(corpora, excluded_keys(exclude or [])))


@app.command()
def speed(corpora: Corpora) -> None:
    """The shipped UEEI and ACIM models beside their plain fp32 form."""
    from benchmarks.papers.shipped import inference_speed

    print_figures(inference_speed(corpora))
