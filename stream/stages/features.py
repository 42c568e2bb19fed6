"""The features stage: cues, CPS and language for every post, and its images."""

from collections.abc import Callable, Sequence
from functools import cache

from detectors.text.features import features_of
from stream.records.inputs import Post
from stream.records.internal import Featured, Images, Received, Record

ReadImages = Callable[[Sequence[tuple[Post, str | None]]], list[Images]]


def extract_features(records: Sequence[Record], read_images: ReadImages | None = None) -> list[Record]:
    posts = {
        place: (record, record.event)
        for place, record in enumerate(records)
        if isinstance(record, Received) and isinstance(record.event, Post)
    }
    pictured = {place: (post, received.folder) for place, (received, post) in posts.items() if post.images}
    images = dict(zip(pictured, read_images(list(pictured.values())), strict=True)) if read_images else {}
    # Copies share their features within a batch only, so that no text outlives it.
    features, featured = cache(features_of), list(records)
    for place, (received, post) in posts.items():
        featured[place] = Featured(received, features(post.full_text, post.lang), images.get(place))
    return featured
