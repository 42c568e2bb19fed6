"""`tocsin train`, on your own labels."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from pydantic import BaseModel, ValidationError

from detectors.kinds import Kind
from detectors.training.options import Preset, TrainingOptions
from stream.cli import flags
from stream.cli.display import progress_bar
from stream.cli.evaluate import report_training
from stream.errors import SettingsError, describe
from stream.settings import Settings

if TYPE_CHECKING:
    from detectors.training.data import TrainingData

app = typer.Typer(no_args_is_help=True, help="Train a model.")

OptionsT = TypeVar("OptionsT", bound=BaseModel)
Out = Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the model, or that of an interrupted run.")]
Validation = Annotated[list[Path] | None, typer.Option(help="Labelled posts to validate on. Default: some of FILE.")]
Encoder = Annotated[str | None, typer.Option(help="A Hugging Face model or a folder, in safetensors.")]
Epochs = Annotated[int | None, typer.Option(help="At most this many.")]
PresetFlag = Annotated[Preset, typer.Option(help="small suits two cores; paper needs a GPU.")]


@app.command()
def fusion(
    files: flags.Files,
    out: Out,
    misinformation: flags.MisinformationFlag = None,
    validation: Validation = None,
    ordinary: Annotated[list[Path] | None, typer.Option(help="Unlabelled ordinary posts to train on.")] = None,
    threshold_on: Annotated[
        list[Path] | None, typer.Option(help="Ordinary posts, not trained on, to hold to the false-alarm limit.")
    ] = None,
    false_alarm_limit: float | None = None,
    encoder: Encoder = None,
    epochs: Epochs = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    seed: int | None = None,
    columns: flags.MapFlag = None,
    encoding: flags.EncodingFlag = "utf-8",
    date_order: flags.DateOrderFlag = None,
    format: flags.FormatFlag = None,
    device: flags.DeviceFlag = None,
) -> None:
    """Train both tiers on your own labels. The same command resumes an interrupted run."""
    from detectors.training.data import user_data
    from stream.sources.labelled import read_examples

    settings = flags.start(device=device)
    schedule = {"epochs": epochs, "learning_rate": learning_rate, "batch_size": batch_size, "seed": seed}
    options = _with(TrainingOptions(), encoder=encoder, false_alarm_limit=false_alarm_limit, **schedule)
    reading, named = flags.read_options(columns, encoding, date_order, format), misinformation or ()
    data = user_data(
        read_examples(files, reading, named),
        read_examples(validation, reading, named) if validation else [],
        read_examples(ordinary, reading, ordinary=True) if ordinary else [],
        read_examples(threshold_on, reading, ordinary=True) if threshold_on else [],
    )
    train_both_tiers(data, options, settings, out)


@app.command()
def ueei(
    files: flags.Files,
    out: Out,
    misinformation: flags.MisinformationFlag = None,
    validation: Validation = None,
    preset: PresetFlag = Preset.SMALL,
    encoder: Encoder = None,
    english: Annotated[bool, typer.Option(help="Other languages go without the graphs and evidence.")] = True,
    emotions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="JSON: each word's emotion, from -1 to 1. Default: VADER's.")
    ] = None,
    epochs: Epochs = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    seed: int | None = None,
    columns: flags.MapFlag = None,
    encoding: flags.EncodingFlag = "utf-8",
    date_order: flags.DateOrderFlag = None,
    format: flags.FormatFlag = None,
    device: flags.DeviceFlag = None,
) -> None:
    """Train UEEI on labelled posts with their comments, and with evidence from your index."""
    from detectors.training.context_models import train_ueei
    from detectors.training.views import NO_EVIDENCE
    from detectors.ueei.design import PRESETS
    from stream.knowledge import training_evidence
    from stream.sources.labelled import read_examples

    settings, options = flags.start(device=device), PRESETS[preset]
    lexicon = _json(emotions) if emotions else None
    frozen = _with(options.reading, encoder=encoder, english=english, emotions=lexicon)
    options = _with(
        options, reading=frozen, epochs=epochs, learning_rate=learning_rate, batch_size=batch_size, seed=seed
    )
    reading, named = flags.read_options(columns, encoding, date_order, format), misinformation or ()
    train, held_out = (read_examples(own, reading, named) if own else [] for own in (files, validation))
    evidence = training_evidence(settings) if english else NO_EVIDENCE
    with steps_shown() as on_step:
        figures = train_ueei(train, held_out, options, evidence, settings.device, out, on_step)
    report_training(Kind.UEEI, settings, out, figures)


@app.command()
def acim(
    files: flags.Files,
    out: Out,
    misinformation: flags.MisinformationFlag = None,
    validation: Validation = None,
    preset: PresetFlag = Preset.SMALL,
    encoder: Encoder = None,
    image_encoder: Annotated[str | None, typer.Option(help="A Swin for images of 224 pixels.")] = None,
    tune_encoders: Annotated[bool | None, typer.Option(help="Train more of them than their CALM layers.")] = None,
    epochs: Epochs = None,
    learning_rate: float | None = None,
    batch_size: Annotated[int | None, typer.Option(help="In images with the small preset, and else in posts.")] = None,
    seed: int | None = None,
    columns: flags.MapFlag = None,
    encoding: flags.EncodingFlag = "utf-8",
    date_order: flags.DateOrderFlag = None,
    format: flags.FormatFlag = None,
    device: flags.DeviceFlag = None,
) -> None:
    """Train ACIM on labelled posts with images."""
    from detectors.acim.design import PRESETS
    from detectors.training.context_models import train_acim
    from stream.images.reader import ImageReader
    from stream.sources.labelled import read_examples

    settings = flags.start(device=device)
    schedule = {"epochs": epochs, "learning_rate": learning_rate, "batch_size": batch_size, "seed": seed}
    options = _with(
        PRESETS[preset], encoder=encoder, image_encoder=image_encoder, tune_encoders=tune_encoders, **schedule
    )
    reading, images = flags.read_options(columns, encoding, date_order, format), ImageReader(settings.image_hosts)
    train, held_out = (
        read_examples(own, reading, misinformation or (), images=images) if own else [] for own in (files, validation)
    )
    with steps_shown() as on_step:
        held_out = train_acim(train, held_out, options, settings.device, out, on_step)
    report_training(Kind.ACIM, settings, out, held_out)


def train_both_tiers(data: "TrainingData", options: TrainingOptions, settings: Settings, out: Path) -> None:
    from detectors.training.pipeline import train_model

    with steps_shown() as on_step:
        train_model(data, options, settings.device, out, on_step)
    report_training(Kind.FUSION, settings, out, [*data.validation, *data.threshold_posts])


@contextmanager
def steps_shown() -> Iterator[Callable[[int, int], None]]:
    with progress_bar() as bar:
        task = bar.add_task("Training", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise SettingsError(f"{path} is not JSON: {error}") from None


def _with(options: OptionsT, **given: Any) -> OptionsT:
    """A flag left out is None."""
    try:
        return options.model_validate(vars(options) | {name: own for name, own in given.items() if own is not None})
    except ValidationError as error:
        raise SettingsError(describe(error)) from None
