"""`tocsin evaluate`"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import orjson
import typer

from detectors.kinds import Kind, kind_of
from stream.cli import flags
from stream.cli.display import print_rows, progress_bar
from stream.settings import Settings

if TYPE_CHECKING:
    from detectors.metrics import Metrics
    from detectors.training.examples import Example
    from stream.evaluation import Candidate

MODEL_SETTINGS = {Kind.FUSION: "model", Kind.UEEI: "ueei_model", Kind.ACIM: "acim_model"}


def evaluate(
    files: flags.Files,
    misinformation: flags.MisinformationFlag = None,
    ordinary: Annotated[
        bool, typer.Option("--ordinary", help="No post is misinformation: measure false alarms.")
    ] = False,
    detector: Annotated[Kind | None, typer.Option(help="Default: the kind of --model, or else fusion.")] = None,
    columns: flags.MapFlag = None,
    encoding: flags.EncodingFlag = "utf-8",
    date_order: flags.DateOrderFlag = None,
    format: flags.FormatFlag = None,
    model: flags.ModelFlag = None,
    threshold: flags.ThresholdFlag = None,
    device: flags.DeviceFlag = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Measure a model on labelled posts, file by file."""
    from stream.evaluation import load_candidate
    from stream.images.reader import ImageReader
    from stream.sources.labelled import read_examples

    kind = detector or (kind_of(model) if model else Kind.FUSION)
    settings = flags.start(threshold=threshold, device=device, **{MODEL_SETTINGS[kind]: model})
    options = flags.read_options(columns, encoding, date_order, format)
    images = ImageReader(settings.image_hosts) if kind is Kind.ACIM else None
    examples = read_examples(files, options, misinformation or (), ordinary=ordinary, images=images)
    # The setting is the fusion model's. The flag is for whichever is measured.
    candidate = load_candidate(
        kind, settings if kind is Kind.FUSION else settings.model_copy(update={"threshold": threshold})
    )
    results = _measured(candidate, examples)
    if as_json:
        print(orjson.dumps({"model": candidate.id, "threshold": candidate.threshold, "files": results}, vars).decode())
    else:
        _print_metrics(results)


def report_training(kind: Kind, settings: Settings, out: Path, validation: "Sequence[Example] | Metrics") -> None:
    """`validation` is the posts, or their figures if the saved model has since learnt from them."""
    from stream.evaluation import load_candidate

    setting = MODEL_SETTINGS[kind]
    candidate = load_candidate(kind, settings.model_copy(update={setting: out, "threshold": None}))
    print("On the validation posts, which also guided its training:")
    _print_metrics(_measured(candidate, validation) if isinstance(validation, Sequence) else {"all": validation})
    use = f"--model {out}" if kind is Kind.FUSION else f"TOCSIN_{setting.upper()}={out}"
    print_rows([("Model", candidate.id), ("Threshold", f"{candidate.threshold}"), ("Use it with", use)])


def _measured(candidate: "Candidate", examples: Sequence["Example"]) -> dict[str, "Metrics"]:
    with progress_bar() as bar:
        return candidate.by_source(examples, partial(bar.advance, bar.add_task("Scoring", total=len(examples))))


def _print_metrics(results: dict[str, "Metrics"]) -> None:
    for source, metrics in results.items():
        figures = [(name.replace("_", " "), value) for name, value in metrics if value is not None]
        rows = [(name, f"{value:,}" if isinstance(value, int) else f"{value:.4f}") for name, value in figures]
        print_rows([("Source", source), *rows])
        print()
