"""The folder of a UEEI or ACIM model: a manifest and one file of weights."""

from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from detectors.kinds import MANIFEST_FILE
from detectors.model import reading_model

WEIGHTS_FILE = "weights.safetensors"
ManifestT = TypeVar("ManifestT", bound=BaseModel)


def load_manifest(folder: Path, kind: type[ManifestT]) -> tuple[ManifestT, str]:
    """With the model's id: its kind and a digest of its files."""
    name = kind.model_fields["kind"].default
    with reading_model(folder, f"tocsin train {name}"):
        files = [(folder / file).read_bytes() for file in (MANIFEST_FILE, WEIGHTS_FILE)]
        return kind.model_validate_json(files[0]), f"{name}-{blake2b(b''.join(files), digest_size=6).hexdigest()}"
