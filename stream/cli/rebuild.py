"""`tocsin train`, for the parts that ship with Tocsin."""

from pathlib import Path
from typing import Annotated

import typer

from detectors.kinds import Kind
from stream.cli import flags
from stream.cli.display import print_rows, progress_bar
from stream.cli.evaluate import report_training
from stream.cli.train import Out, steps_shown, train_both_tiers

app = typer.Typer()

Corpora = Annotated[Path, typer.Argument(help="The folder of public corpora that the model card lists.")]
Exclude = Annotated[
    list[Path] | None, typer.Option(help="JSON Lines, or a folder of them, with test texts to keep out of training.")
]


@app.command()
def default(corpora: Corpora, out: Out, exclude: Exclude = None, device: flags.DeviceFlag = None) -> None:
    """Rebuild the model that ships with Tocsin."""
    from detectors.training.default import OPTIONS, default_data

    settings = flags.start(device=device)
    train_both_tiers(default_data(corpora, exclude or []), OPTIONS, settings, out)


@app.command()
def default_ueei(corpora: Corpora, out: Out, exclude: Exclude = None, device: flags.DeviceFlag = None) -> None:
    """Rebuild the UEEI model that ships with Tocsin."""
    from detectors.training.context_models import default_ueei_posts, train_ueei
    from detectors.training.default import excluded_keys
    from detectors.ueei.design import UeeiOptions
    from stream.knowledge import training_evidence

    settings, posts = flags.start(device=device), default_ueei_posts(corpora, excluded_keys(exclude or []))
    with steps_shown() as on_step:
        figures = train_ueei(posts, [], UeeiOptions(), training_evidence(settings), settings.device, out, on_step)
    report_training(Kind.UEEI, settings, out, figures)


@app.command()
def default_acim(corpora: Corpora, out: Out, device: flags.DeviceFlag = None) -> None:
    """Rebuild the ACIM model that ships with Tocsin."""
    from detectors.acim.design import AcimOptions
    from detectors.training.context_corpora import mediaeval
    from detectors.training.context_models import train_acim

    settings = flags.start(device=device)
    with steps_shown() as on_step:
        held_out = train_acim(list(mediaeval(corpora, "dev")), [], AcimOptions(), settings.device, out, on_step)
    report_training(Kind.ACIM, settings, out, held_out)


@app.command()
def lexicon(corpora: Corpora, out: Annotated[Path, typer.Option(metavar="FILE")], exclude: Exclude = None) -> None:
    """Rebuild the table of English words and adjectives, with spaCy's tagger."""
    from detectors.training.default import rebuild_lexicon

    flags.start()
    rebuild_lexicon(corpora, exclude or [], out)


@app.command()
def verdict(corpora: Corpora, out: Annotated[Path, typer.Option(metavar="FILE")], exclude: Exclude = None) -> None:
    """Rebuild the calibration of verdicts."""
    from detectors.training.default import excluded_keys
    from retrieval.evidence.calibration import fit, read_claims
    from stream.knowledge import public_models

    settings = flags.start()
    with progress_bar() as bar:
        read = read_claims(corpora, excluded_keys(exclude or []), public_models(settings, settings.cores), bar.track)
    out.write_text(fit(read).model_dump_json() + "\n")


@app.command()
def replies(corpora: Corpora, out: Annotated[Path, typer.Option(metavar="FILE")], exclude: Exclude = None) -> None:
    """Rebuild the classifier of a reply's stance."""
    from detectors.replies.labels import REPLY_STANCES
    from detectors.training.default import excluded_keys
    from detectors.training.replies import train_replies

    flags.start()
    model, f1 = train_replies(corpora, excluded_keys(exclude or []))
    model.save(out)
    print("F1 in cross-validation by event, which also set the stances' offsets:")
    print_rows(
        [(name, f"{score:.3f}") for name, score in zip((*REPLY_STANCES, "macro"), (*f1, f1.mean()), strict=True)]
    )
