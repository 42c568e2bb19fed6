"""The array types that models exchange."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = 0.5 + 0.5 * np.tanh(np.asarray(logits, dtype=np.float64) / 2)
    return probabilities
