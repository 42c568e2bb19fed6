"""Fact-checks as they are published: schema.org's ClaimReview, Google's Fact Check API, and plain records."""

import html
import re
from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import Any

from retrieval.bank.ratings import rating_of
from retrieval.records import FactCheck

_LONGEST = {"id": 200, "claim": 5000}
# Of a title, rating, link or name. The rest is cut.
_LONGEST_DETAIL = 1000
_CONTAINERS = ("claims", "dataFeedElement", "@graph", "item")
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)

Fields = Mapping[str, Any]
"""id, claim, title, rating, url, publisher and reviewed, as far as they are known."""


def reviews_in(document: Any) -> Iterator[Any]:
    """Each record of a feed, an API answer or a list."""
    if isinstance(document, list):
        for item in document:
            yield from reviews_in(item)
    elif not isinstance(document, dict) or {"claim", "claimReviewed"} & document.keys():
        yield document
    elif "claimReview" in document or {"text", "claimant"} <= document.keys():
        yield from (_google(document, review) for review in _as_list(document.get("claimReview")) or [{}])
    elif container := next((name for name in _CONTAINERS if name in document), None):
        yield from reviews_in(document[container] or [])
    # A web page's graph also describes the page and its publisher, and the API answers {} for no result.
    elif document.keys() - {"nextPageToken"} and "ClaimReview" in _as_list(document.get("@type", "ClaimReview")):
        yield document


def claim_review_fields(review: Fields) -> Fields:
    rating, author = _first(review.get("reviewRating")), _first(review.get("author"))
    value = str(rating.get("ratingValue"))
    ends = {str(rating.get("worstRating")): "False", str(rating.get("bestRating")): "True"}
    return {
        "claim": review["claimReviewed"],
        "title": review.get("name") or review.get("headline"),
        "rating": rating.get("alternateName") or rating.get("name") or (value.isdecimal() and ends.get(value)) or None,
        "url": review.get("url"),
        "publisher": author.get("name"),
        "reviewed": review.get("datePublished"),
    }


def fact_check_of(fields: Fields, default_rating: str | None = None) -> FactCheck:
    """Raises ValueError with the cause. Without an id, the same claim at the same link always gets the same one."""
    texts = {name: _text(name, value) for name, value in fields.items()}
    claim, url, wording = texts.get("claim"), texts.get("url"), texts.get("rating_text")
    rating = texts.get("rating") or wording or default_rating
    # An export has both. The checker's own words are kept unless the rating has been corrected.
    if (wording or rating == "unknown") and rating_of(wording) == rating_of(rating):
        rating = wording
    if not claim:
        raise ValueError("it has no claim")
    return FactCheck(
        claim_id=texts.get("id") or blake2b(f"{url}\n{claim}".encode(), digest_size=8).hexdigest(),
        claim=claim,
        title=texts.get("title"),
        rating=rating_of(rating),
        rating_text=rating,
        url=url if url and _WEB_ADDRESS.match(url) else None,
        publisher=texts.get("publisher"),
        reviewed=texts.get("reviewed"),
    )


def _google(claim: Fields, review: Any) -> Fields:
    review = _first(review)
    return {
        "claim": claim.get("text"),
        "title": review.get("title"),
        "rating": review.get("textualRating"),
        "url": review.get("url"),
        "publisher": _first(review.get("publisher")).get("name"),
        "reviewed": review.get("reviewDate"),
    }


def _text(name: str, value: Any) -> str | None:
    if isinstance(value, list | dict):
        raise ValueError(f"its {name} is not text")
    text = "" if value is None else str(value)
    if len(text) > _LONGEST.get(name, len(text)):
        raise ValueError(f"its {name} is longer than {_LONGEST[name]:,} characters")
    try:
        text.encode()
    except UnicodeError:
        raise ValueError(f"its {name} is not valid text; give the file's --encoding, such as cp1252") from None
    # In a link, "&copy=1" is no entity.
    text = text if name in ("id", "url") else html.unescape(text)
    return " ".join(text.split())[: _LONGEST.get(name, _LONGEST_DETAIL)] or None


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _first(value: Any) -> Fields:
    """JSON-LD allows an object, a list of them, or a bare name."""
    first = next(iter(_as_list(value)), None)
    return first if isinstance(first, dict) else {"name": first}
