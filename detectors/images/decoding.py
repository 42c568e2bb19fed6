"""Bytes from strangers as a small RGB image."""

from io import BytesIO

from PIL import Image, ImageOps

MAX_IMAGE_BYTES, MAX_PIXELS = 10 << 20, 25_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
# As PDQ's reference reader does.
_LONGEST_SIDE = 512


class BadImageError(Exception):
    """It costs a post its image, never its score. The message holds none of the user's text."""


def decode(content: bytes) -> Image.Image:
    """Upright, on white where it is transparent, and the first frame if it moves."""
    try:
        with Image.open(BytesIO(content), formats=_FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            opened.draft("RGB", (_LONGEST_SIDE, _LONGEST_SIDE))
            image = ImageOps.exif_transpose(opened).convert("RGBA" if opened.has_transparency_data else "RGB")
    except Image.DecompressionBombError:
        raise BadImageError(f"it has more than {MAX_PIXELS:,} pixels") from None
    # Pillow's decoders raise errors of many kinds for damaged files.
    except Exception:
        raise BadImageError("it is damaged, or not JPEG, PNG, WebP or GIF") from None
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    return (
        Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
        if image.mode == "RGBA"
        else image
    )
