"""Works out what ties a flagged post to the others that make its claim."""

from collections.abc import Sequence

from more_itertools import sliding_window

from detectors.text.cleaning import CleanText, clean
from retrieval.bank.wording import wording
from retrieval.records import Match
from retrieval.sketches import Sketcher
from stream.records.internal import Featured, Signature, key_of, wording_key

# The encoder reads no further.
_OPENING_CHARACTERS, _OPENING_WORDS = 1000, 200
_PHRASE_WORDS = 3


def signatures_of(flagged: Sequence[tuple[Featured, Match | None]], sketcher: Sketcher) -> list[Signature]:
    """Each post comes with the fact-check that flags it, if one does."""
    sketches = sketcher([wording(own.post.full_text[:_OPENING_CHARACTERS]) for own, _ in flagged])
    return [
        Signature(
            wording=wording_key(own.features.text, own.post.full_text),
            sketch=sketch,
            phrases=_phrases_key(own.features.text),
            # Whoever checked it.
            check=key_of(" ".join(clean(check.claim).words)) if check and not check.alert_id else None,
            confirmed_in=check.alert_id if check else None,
        )
        for (own, check), sketch in zip(flagged, sketches, strict=True)
    ]


def _phrases_key(text: CleanText) -> str | None:
    """A MinHash: texts that share most of their phrases are likely to share it. A retweet is openly a copy."""
    phrases = {key_of(" ".join(own)) for own in sliding_window(text.words[:_OPENING_WORDS], _PHRASE_WORDS)}
    return key_of(" ".join(sorted(phrases)[:2])) if phrases and not text.is_retweet else None
