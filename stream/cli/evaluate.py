"""`tocsin evaluate`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import orjson
import typer

from stream.cli import flags
from stream.cli.display import print_rows, progress_bar

if TYPE_CHECKING:
    from detectors.detector import Detector
    from detectors.metrics import Metrics
    from detectors.training.examples import Example

_BATCH_POSTS = 512


def evaluate(
    files: flags.Files,
    misinformation: flags.MisinformationFlag = None,
    ordinary: Annotated[
        bool, typer.Option("--ordinary", help="No post is misinformation: measure false alarms.")
    ] = False,
    columns: flags.MapFlag = None,
    encoding: flags.EncodingFlag = "utf-8",
    date_order: flags.DateOrderFlag = None,
    model: flags.ModelFlag = None,
    threshold: flags.ThresholdFlag = None,
    device: flags.DeviceFlag = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Measure a model on labelled posts, file by file."""
    from stream.sources.labelled import read_examples
    from stream.stages.detect import load_detector

    settings = flags.start(model=model, threshold=threshold, device=device)
    options = flags.read_options(columns, encoding, date_order)
    examples = read_examples(files, options, misinformation or (), ordinary=ordinary)
    detector = load_detector(settings)
    results = measure_by_source(detector, examples)
    if as_json:
        print(
            orjson.dumps({"model": detector.model.id, "threshold": detector.threshold, "files": results}, vars).decode()
        )
    else:
        print_metrics(results)


def measure_by_source(detector: "Detector", examples: Sequence["Example"]) -> dict[str, "Metrics"]:
    from detectors.metrics import measure

    results = {}
    with progress_bar() as bar:
        task = bar.add_task("Scoring", total=len(examples))
        for source in dict.fromkeys(example.source for example in examples):
            own = [example for example in examples if example.source == source]
            judgements = []
            for batch in (own[start : start + _BATCH_POSTS] for start in range(0, len(own), _BATCH_POSTS)):
                judgements += detector.judge([post.features for post in batch], [post.audience for post in batch])
                bar.advance(task, len(batch))
            results[source] = measure(own, judgements)
    return results


def print_metrics(results: dict[str, "Metrics"]) -> None:
    for source, metrics in results.items():
        figures = [(name.replace("_", " "), value) for name, value in metrics if value is not None]
        rows = [(name, f"{value:,}" if isinstance(value, int) else f"{value:.4f}") for name, value in figures]
        print_rows([("Source", source), *rows])
        print()
