"""The features stage: cues, CPS and language for every post."""

from collections.abc import Sequence
from functools import cache

from detectors.text.features import features_of
from stream.records.inputs import Post
from stream.records.internal import Featured, Received, Record


def extract_features(records: Sequence[Record]) -> list[Record]:
    # Copies share their features within a batch only, so that no text outlives it.
    features = cache(features_of)
    return [
        Featured(record, features(record.event.full_text, record.event.lang))
        if isinstance(record, Received) and isinstance(record.event, Post)
        else record
        for record in records
    ]
