"""The shape of a UEEI network, and how it is trained."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, Field, PositiveInt, StringConstraints

from detectors.manifest import Logistic
from detectors.pretrained.models import EMBEDDING
from detectors.training.options import Preset, Schedule


class Part(StrEnum):
    """What an ablation can leave out."""

    HCD = "hcd"
    EX3 = "ex3"
    MCI = "mci"


class Reading(BaseModel, frozen=True):
    """How a thread becomes the network's inputs. The encoder is frozen."""

    encoder: str = EMBEDDING.name
    encoder_revision: str | None = None
    max_tokens: int = Field(default=160, ge=32, le=512)
    comments: PositiveInt = 32
    viewpoints: PositiveInt = 5
    viewpoint_similarity: float = 0.35
    english: bool = True
    """The lexicon and the parser are English, so other languages go without the two graphs."""
    emotions: dict[Annotated[str, StringConstraints(to_lower=True)], Annotated[float, Field(ge=-1, le=1)]] | None = None
    """Each word's emotion. None means VADER's."""


class UeeiOptions(Schedule):
    """The defaults are the small preset."""

    reading: Reading = Reading()
    size: PositiveInt = 96
    blocks: PositiveInt = 1
    dropout: float = 0.2
    without: tuple[Part, ...] = ()
    epochs: PositiveInt = 6
    learning_rate: float = Field(default=1e-3, gt=0)


PRESETS = {
    Preset.SMALL: UeeiOptions(),
    Preset.PAPER: UeeiOptions(
        reading=Reading(encoder="google-bert/bert-base-uncased", max_tokens=512, comments=1000),
        size=768,
        blocks=4,
        dropout=0.6,
        epochs=20,
        learning_rate=1e-4,
    ),
}


class UeeiManifest(BaseModel):
    kind: Literal["ueei"] = "ueei"
    format: Literal[1] = 1
    options: UeeiOptions
    encoder_size: int
    reads_comments: bool = True
    """False if it saw none in training."""
    blend: Logistic
    """Over the network's logit and the n-gram model's."""
    threshold: float = 0.5
