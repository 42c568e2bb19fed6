"""A linear model of a thread's n-grams. It is not in the paper: it reads all of a long text, and its punctuation."""

from collections.abc import Sequence

import regex
from scipy.sparse import csr_array, hstack

from detectors.arrays import Array, Floats
from detectors.first_tier.ngrams import inverse_document_frequency, ngram_counts, tf_idf
from detectors.ueei.thread import LATEST_COMMENTS, Thread

# A Chinese character counts as a word.
_TOKEN = regex.compile(r"\p{Han}|[^\W\p{Han}]+|\S")
_ADDRESS = regex.compile(r"https?://\S+")
_MOST_CHARACTERS = 20_000
_COMMENTS_WEIGHT = 0.6


def wording_counts(threads: Sequence[Thread]) -> list[csr_array]:
    """Of the posts, and of their comments."""
    texts = ([own.text for own in threads], [" ".join(own.comments[:LATEST_COMMENTS]) for own in threads])
    return [
        ngram_counts([_TOKEN.findall(_ADDRESS.sub("http", text[:_MOST_CHARACTERS].lower())) for text in own])
        for own in texts
    ]


def wording_rarities(counts: Sequence[csr_array]) -> list[Floats]:
    return list(map(inverse_document_frequency, counts))


def wording_vectors(counts: Sequence[csr_array], rarities: Sequence[Floats]) -> csr_array:
    """[threads, 2 * BUCKETS]"""
    post, comments = map(tf_idf, counts, rarities)
    return hstack([post, comments * _COMMENTS_WEIGHT], format="csr")


def wording_logits(threads: Sequence[Thread], tensors: dict[str, Array]) -> Floats:
    rarities = list(tensors["rarities"].astype("float32"))
    logits: Floats = wording_vectors(wording_counts(threads), rarities) @ tensors["weights"].astype("float32")
    return logits + tensors["bias"]
