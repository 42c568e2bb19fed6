"""The perceptual hash on MediaEval's images."""

import time
from collections.abc import Callable
from io import BytesIO
from itertools import combinations
from pathlib import Path
from statistics import fmean

from PIL import Image

from benchmarks.report import Figures
from detectors.images.decoding import decode
from detectors.images.pdq import SAME_IMAGE_BITS, pdq

_CHANGES: dict[str, tuple[Callable[[Image.Image], Image.Image], int]] = {
    "JPEG quality 30": (lambda image: image, 30),
    "half the size, quality 70": (lambda image: image.reduce(2), 70),
    "three times the size, quality 70": (lambda image: image.resize((3 * image.width, 3 * image.height)), 70),
    "a twentieth cropped from each side": (lambda image: image.crop(_inner(image)), 90),
}


def recognition(data: Path) -> Figures:
    files = [path.read_bytes() for path in sorted((data / "mediaeval" / "images").iterdir())]
    started = time.perf_counter()
    hashes = [pdq(decode(content)) for content in files]
    yield "images hashed a second", len(files) / (time.perf_counter() - started)
    yield "images", len(files)
    for name, (change, quality) in _CHANGES.items():
        changed = (pdq(decode(_saved(change(decode(content)), quality))) for content in files)
        yield f"known again: {name}", fmean(map(_same, hashes, changed))
    yield "pairs of files taken for one image", sum(_same(*pair) for pair in combinations(hashes, 2))


def _same(one: str | None, other: str | None) -> bool:
    return bool(one and other and (int(one, 16) ^ int(other, 16)).bit_count() <= SAME_IMAGE_BITS)


def _inner(image: Image.Image) -> tuple[float, float, float, float]:
    return 0.05 * image.width, 0.05 * image.height, 0.95 * image.width, 0.95 * image.height


def _saved(image: Image.Image, quality: int) -> bytes:
    image.save(content := BytesIO(), "JPEG", quality=quality)
    return content.getvalue()
