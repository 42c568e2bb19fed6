"""`tocsin train`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import ValidationError

from detectors.training.options import TrainingOptions
from stream.cli import flags
from stream.cli.display import print_rows, progress_bar
from stream.errors import SettingsError, describe
from stream.settings import Settings

if TYPE_CHECKING:
    from detectors.training.data import TrainingData

app = typer.Typer(no_args_is_help=True, help="Train a model.")

_DEFAULTS = TrainingOptions()

Out = Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the model, or that of an interrupted run.")]
Corpora = Annotated[Path, typer.Argument(help="The folder of public corpora that the model card lists.")]
Exclude = Annotated[
    list[Path] | None, typer.Option(help="JSON Lines, or a folder of them, with test texts to keep out of training.")
]


@app.command()
def fusion(
    files: flags.Files,
    out: Out,
    misinformation: flags.MisinformationFlag = None,
    validation: Annotated[
        list[Path] | None, typer.Option(help="Labelled posts to validate on. Default: a fifth.")
    ] = None,
    ordinary: Annotated[list[Path] | None, typer.Option(help="Unlabelled ordinary posts to train on.")] = None,
    threshold_on: Annotated[
        list[Path] | None, typer.Option(help="Ordinary posts, not trained on, to hold to the false-alarm limit.")
    ] = None,
    false_alarm_limit: float = _DEFAULTS.false_alarm_limit,
    encoder: Annotated[str, typer.Option(help="A Hugging Face model or a folder, in safetensors.")] = _DEFAULTS.encoder,
    epochs: Annotated[int, typer.Option(help="At most this many.")] = _DEFAULTS.epochs,
    learning_rate: float = _DEFAULTS.learning_rate,
    batch_size: int = _DEFAULTS.batch_size,
    seed: int = _DEFAULTS.seed,
    columns: flags.MapFlag = None,
    encoding: flags.EncodingFlag = "utf-8",
    date_order: flags.DateOrderFlag = None,
    device: flags.DeviceFlag = None,
) -> None:
    """Train both tiers on your own labels. The same command resumes an interrupted run."""
    from detectors.training.data import user_data
    from stream.sources.labelled import read_examples

    settings = flags.start(device=device)
    try:
        options = TrainingOptions(
            encoder=encoder,
            epochs=epochs,
            learning_rate=learning_rate,
            batch_size=batch_size,
            false_alarm_limit=false_alarm_limit,
            seed=seed,
        )
    except ValidationError as error:
        raise SettingsError(describe(error)) from None
    reading, named = flags.read_options(columns, encoding, date_order), misinformation or ()
    data = user_data(
        read_examples(files, reading, named),
        read_examples(validation, reading, named) if validation else [],
        read_examples(ordinary, reading, ordinary=True) if ordinary else [],
        read_examples(threshold_on, reading, ordinary=True) if threshold_on else [],
    )
    _train(data, options, settings, out)


@app.command()
def default(corpora: Corpora, out: Out, exclude: Exclude = None, device: flags.DeviceFlag = None) -> None:
    """Rebuild the model that ships with Tocsin."""
    from detectors.training.default import OPTIONS, default_data

    settings = flags.start(device=device)
    _train(default_data(corpora, exclude or []), OPTIONS, settings, out)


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


def _train(data: "TrainingData", options: TrainingOptions, settings: Settings, out: Path) -> None:
    from detectors.training.pipeline import train_model
    from stream.cli.evaluate import measure_by_source, print_metrics
    from stream.stages.detect import load_detector

    with progress_bar() as bar:
        task = bar.add_task("Training", total=None)
        train_model(
            data, options, settings.device, out, lambda done, total: bar.update(task, completed=done, total=total)
        )
    detector = load_detector(settings.model_copy(update={"model": out, "threshold": None}))
    print("On the validation posts, which also set the threshold:")
    print_metrics(measure_by_source(detector, [*data.validation, *data.threshold_posts]))
    print_rows(
        [("Model", detector.model.id), ("Threshold", f"{detector.threshold}"), ("Use it with", f"--model {out}")]
    )
