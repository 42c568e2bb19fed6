"""The choices that shape a training run."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

PAPER_ENCODER = "distilbert/distilbert-base-uncased"


class Preset(StrEnum):
    SMALL = "small"
    PAPER = "paper"


class Schedule(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    epochs: PositiveInt = 4
    patience: PositiveInt = 2
    """Epochs without a better result on the validation posts before training stops."""
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 5e-5
    seed: int = Field(default=42, ge=0, lt=2**31)


class TrainingOptions(Schedule):
    name: str = "fusion"
    encoder: str = PAPER_ENCODER
    encoder_revision: str | None = None
    max_tokens: int = Field(default=128, ge=8, le=256)
    ordinary_posts: PositiveInt = 11_000
    """The most ordinary posts that the encoder trains on."""
    ignored_cues: tuple[str, ...] = ()
    false_alarm_limit: float = Field(default=0.005, gt=0, lt=1)
