"""The three kinds of model."""

from enum import StrEnum
from pathlib import Path

import orjson

MANIFEST_FILE = "model.json"


class Kind(StrEnum):
    FUSION = "fusion"
    UEEI = "ueei"
    ACIM = "acim"


def kind_of(folder: Path) -> Kind:
    """A fusion model names no kind. Loading says what is wrong with a folder that holds no model."""
    try:
        return Kind(orjson.loads((folder / MANIFEST_FILE).read_bytes())["kind"])
    except (OSError, ValueError, KeyError, TypeError):
        return Kind.FUSION
