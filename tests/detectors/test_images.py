from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from detectors.images.decoding import BadImageError, decode
from detectors.images.pdq import SAME_IMAGE_BITS, pdq
from tests.pictures import picture, saved

# What Meta's own implementation gives for picture(1).
REFERENCE = "d092d7694f68e6b157d6194eb0972a962f6d96970029d4222a49197e4ef5dccd"


def distance(content):
    return (int(pdq(decode(content)), 16) ^ int(REFERENCE, 16)).bit_count()


def test_the_hash_is_that_of_the_reference_implementation():
    assert distance(saved(picture(1))) <= 2


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(picture(1).rotate(90, expand=True), "JPEG", exif=exif)


@pytest.mark.parametrize(
    "content",
    [
        saved(picture(1), "JPEG", quality=20),
        saved(picture(1, (2000, 1500)), "JPEG"),
        saved(picture(1, (200, 150)), "WEBP"),
        saved(picture(1), "GIF"),
        saved(picture(1).convert("RGBA")),
        saved(picture(1).convert("CMYK"), "JPEG"),
        turned(),
    ],
    ids=range(7),
)
def test_an_image_is_known_through_resizing_and_recompression(content):
    assert distance(content) <= SAME_IMAGE_BITS < distance(saved(picture(2)))


@pytest.mark.parametrize("image", [Image.new("RGB", (300, 300), "red"), picture(1, (4, 300))])
def test_a_plain_or_tiny_image_has_no_hash(image):
    assert pdq(decode(saved(image))) is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [(saved(Image.new("1", (5001, 5000))), "pixels"), (saved(picture(1), "TIFF"), "not JPEG")],
    ids=range(2),
)
def test_too_many_pixels_or_another_format_is_refused(content, cause):
    with pytest.raises(BadImageError, match=cause):
        decode(content)


@given(st.sampled_from(["PNG", "JPEG", "GIF", "WEBP"]), st.integers(0, 400), st.binary(max_size=8), st.booleans())
def test_a_damaged_file_gives_an_image_or_a_clear_error(kind, place, damage, cut):
    whole = saved(picture(1, (40, 30)), kind)
    with suppress(BadImageError):
        image = decode(whole[:place] + damage + (b"" if cut else whole[place + len(damage) :]))
        assert (image.mode, max(image.size) <= 512) == ("RGB", True)
