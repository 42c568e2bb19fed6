"""What every kind of model checks before it is trained, and does last."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from detectors.errors import TrainingError
from detectors.kinds import MANIFEST_FILE
from detectors.training.examples import Example
from detectors.training.loop import CHECKPOINT_FILE

VIEWS_FOLDER = "tocsin-views"
_FEWEST_TO_TRAIN, _FEWEST_TO_VALIDATE = 8, 2


def check_model_folder(out: Path) -> None:
    """A folder with a run's working files and no manifest is an interrupted run, and is resumed."""
    present = {path.name for path in out.iterdir()} if out.exists() else set()
    if MANIFEST_FILE in present or (present and not present & {CHECKPOINT_FILE, VIEWS_FOLDER}):
        raise TrainingError(f"{out} is not empty; choose another folder")


def check_classes(train: Sequence[Example], validation: Sequence[Example]) -> None:
    for part, examples, fewest in (
        ("training", train, _FEWEST_TO_TRAIN),
        ("validation", validation, _FEWEST_TO_VALIDATE),
    ):
        false = sum(example.misinformation for example in examples)
        if min(false, len(examples) - false) < fewest:
            raise TrainingError(
                f"too few distinct posts for {part}: {false} are misinformation and {len(examples) - false} are not, "
                f"and each side needs {fewest}"
            )


def finish_model(manifest: BaseModel, out: Path) -> None:
    draft = out / f"{MANIFEST_FILE}.draft"
    draft.write_text(manifest.model_dump_json(indent=1) + "\n", encoding="utf-8")
    draft.replace(out / MANIFEST_FILE)
    (out / CHECKPOINT_FILE).unlink()
