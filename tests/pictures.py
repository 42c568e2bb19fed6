"""Images made from a seed."""

from base64 import b64encode
from io import BytesIO

import numpy as np
from PIL import Image


def picture(seed, size=(400, 300)):
    blocks = np.random.RandomState(seed).randint(0, 256, (12, 16, 3), np.uint8)
    return Image.fromarray(blocks).resize(size, Image.Resampling.BICUBIC)


def saved(image, kind="PNG", **options):
    image.save(content := BytesIO(), kind, **options)
    return content.getvalue()


def inline(content):
    return f"data:image/png;base64,{b64encode(content).decode()}"
