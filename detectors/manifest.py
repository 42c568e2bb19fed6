"""A model folder's `model.json`: everything about a model but its weights."""

from typing import Literal

import numpy as np
from pydantic import BaseModel

from detectors.arrays import Floats, sigmoid


class EncoderSource(BaseModel):
    name: str
    """On the Hugging Face hub, or a folder."""
    revision: str | None
    checksum: str
    max_tokens: int


class Logistic(BaseModel):
    weights: list[float]
    bias: float

    def probabilities(self, inputs: Floats) -> Floats:
        """[posts, weights] to [posts]"""
        return sigmoid(inputs @ np.array(self.weights) + self.bias)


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
