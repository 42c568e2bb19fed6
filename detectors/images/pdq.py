"""PDQ, Meta's perceptual hash. Its own bindings have no Linux wheel, and would need a compiler at install."""

from functools import lru_cache

import numpy as np
from PIL import Image

from detectors.arrays import Floats

SAME_IMAGE_BITS = 31
"""Hashes that differ in at most this many of their 256 bits are of one image."""

_SIDE, _LEAST_QUALITY, _SMALLEST_SIDE = 64, 50, 5
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
# The lowest 16 frequencies but the constant one.
_DCT = np.cos(np.pi / (2 * _SIDE) * np.outer(np.arange(1, 17), 2 * np.arange(_SIDE) + 1))


def pdq(image: Image.Image) -> str | None:
    """In hexadecimal. None for an image so plain that it would match any other plain one."""
    if min(image.size) < _SMALLEST_SIDE:
        return None
    small = _shrinking(image.height) @ (np.asarray(image, np.float32) @ _LUMA) @ _shrinking(image.width).T
    gradients = sum(np.abs(np.diff(small, axis=axis) * 100 / 255).astype(int).sum() for axis in (0, 1))
    if gradients // 90 < _LEAST_QUALITY:
        return None
    frequencies = (_DCT @ small @ _DCT.T).ravel()
    return np.packbits((frequencies > np.median(frequencies))[::-1]).tobytes().hex()


@lru_cache(maxsize=64)
def _shrinking(length: int) -> Floats:
    """Two passes of a box filter, and then 64 samples, as one matrix: [64, length]."""
    window = -(-length // (2 * _SIDE))
    ahead = np.arange(length) - np.arange(length)[:, None]
    box = ((window // 2 - window < ahead) & (ahead <= window // 2)).astype(np.float32)
    box /= box.sum(1, keepdims=True)
    return np.asarray(box[((np.arange(_SIDE) + 0.5) * length / _SIDE).astype(int)] @ box)
