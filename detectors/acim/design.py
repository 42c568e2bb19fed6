"""The shape of an ACIM network, and how it is trained."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, Field, PositiveInt

from detectors.manifest import EncoderSource
from detectors.pretrained.models import EMBEDDING
from detectors.training.options import Preset, Schedule


class Part(StrEnum):
    """What an ablation can leave out."""

    CALM = "calm"
    ISA = "isa"
    CSA = "csa"
    IMAGES = "images"


class AcimOptions(Schedule):
    """The defaults are the small preset."""

    encoder: str = EMBEDDING.name
    image_encoder: str = "microsoft/swin-tiny-patch4-window7-224"
    max_tokens: int = Field(default=64, ge=8, le=256)
    fusion_size: PositiveInt = 128
    without: tuple[Part, ...] = ()
    tune_encoders: bool = False
    """Otherwise only their CALM layers learn."""
    posts_an_image: PositiveInt | None = 10
    """In an epoch. With a limit, a batch's size counts images; without, posts."""
    batch_size: PositiveInt = 8
    learning_rate: float = Field(default=2e-5, gt=0)
    head_learning_rate: float = Field(default=3e-4, gt=0)


PRESETS = {
    Preset.SMALL: AcimOptions(),
    Preset.PAPER: AcimOptions(
        encoder="google-bert/bert-base-uncased",
        max_tokens=128,
        fusion_size=768,
        tune_encoders=True,
        posts_an_image=None,
        batch_size=64,
        epochs=200,
        patience=200,
        head_learning_rate=2e-5,
    ),
}


class AcimManifest(BaseModel):
    kind: Literal["acim"] = "acim"
    format: Literal[1] = 1
    options: AcimOptions
    encoder: EncoderSource
    image_encoder: EncoderSource | None
    threshold: float = 0.5
