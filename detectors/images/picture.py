"""An image as ACIM reads it: a small square JPEG, which can travel between stages."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from PIL import Image

from detectors.arrays import Array

SIDE = 224


def picture_of(image: Image.Image) -> bytes:
    image.resize((SIDE, SIDE), Image.Resampling.BICUBIC).save(content := BytesIO(), "JPEG", quality=90)
    return content.getvalue()


def pixels_of(pictures: Sequence[bytes]) -> Array:
    """[pictures, SIDE, SIDE, 3]"""
    return np.array([Image.open(BytesIO(own), formats=["JPEG"]) for own in pictures], np.uint8)
