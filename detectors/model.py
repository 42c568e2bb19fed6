"""A trained model, as a folder of safetensors files and a manifest."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.numpy import load

from detectors.errors import ModelError, first_line
from detectors.first_tier.propagation import PropagationModel
from detectors.first_tier.screen import Screen
from detectors.kinds import MANIFEST_FILE
from detectors.manifest import Manifest

DEFAULT_MODEL = Path(__file__).with_name("default_model")
SCREEN_FILE = "screen.safetensors"
PROPAGATION_FILE = "propagation.safetensors"
FUSION_FILE = "fusion.safetensors"


@contextmanager
def reading_model(folder: Path, command: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelError(
            f"cannot read {error.filename}: {error.strerror}; a model is a folder written by `{command}`"
        ) from None
    except (ValidationError, SafetensorError, KeyError) as error:
        raise ModelError(
            f"the model in {folder} is damaged, or from a newer Tocsin or not from `{command}`: {first_line(error)}"
        ) from None


@dataclass(frozen=True)
class Model:
    folder: Path
    id: str
    """The name and a digest of the files, so that a score says exactly what produced it."""
    manifest: Manifest
    screen: Screen
    propagation: PropagationModel

    @classmethod
    def load(cls, folder: Path) -> "Model":
        with reading_model(folder, "tocsin train fusion"):
            files = {
                name: (folder / name).read_bytes()
                for name in (MANIFEST_FILE, SCREEN_FILE, PROPAGATION_FILE, FUSION_FILE)
            }
            manifest = Manifest.model_validate_json(files[MANIFEST_FILE])
            screen = Screen.from_tensors(load(files[SCREEN_FILE]))
            propagation = PropagationModel.from_tensors(load(files[PROPAGATION_FILE]))
        digest = blake2b(b"".join(files.values()), digest_size=4).hexdigest()
        return cls(folder, f"{manifest.name}-{digest}", manifest, screen, propagation)

    def cps_percentile(self, cps: float) -> float:
        quantiles = self.manifest.cps_quantiles
        above = bisect_right(quantiles, cps)
        if above in (0, len(quantiles)):
            return 100.0 if above else 0.0
        low, high = quantiles[above - 1 : above + 1]
        return round(above - 1 + (cps - low) / (high - low), 1)
