"""A model folder's `model.json`: everything about a model but its weights."""

from typing import Literal

import numpy as np
from pydantic import BaseModel

from detectors.arrays import Floats, sigmoid
from detectors.errors import ModelError


class EncoderSource(BaseModel):
    name: str
    """On the Hugging Face hub, or a folder."""
    revision: str | None
    checksum: str
    max_tokens: int = 0

    def check_same(self, trained_on: "EncoderSource") -> None:
        if self.checksum != trained_on.checksum:
            raise ModelError(
                f"the encoder {self.name} is not the one that this model was trained on; restore it or retrain"
            )


class Logistic(BaseModel):
    weights: list[float]
    bias: float

    def logits(self, inputs: Floats) -> Floats:
        """[posts, weights] to [posts]"""
        logits: Floats = inputs @ np.array(self.weights) + self.bias
        return logits

    def probabilities(self, inputs: Floats) -> Floats:
        return sigmoid(self.logits(inputs))


class Calibration(BaseModel):
    first_tier: Logistic
    """Over the screen's logit."""
    gate: float
    """Posts with at least this first probability go on to the second tier."""
    second_tier: Logistic
    """Over the screen's logit and the fusion model's."""
    threshold: float


class Manifest(BaseModel):
    format: Literal[1] = 1
    name: str
    encoder: EncoderSource
    calibration: Calibration
    cps_quantiles: list[float]
    """CPS at each percentile of the training posts, from 0 to 100."""
    propensity: Logistic
    """Over the raw cues. The propagation head's target for posts without engagement counts."""
