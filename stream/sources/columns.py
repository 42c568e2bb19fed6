"""Finds the fields of events and of fact-checks among a file's column names."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from stream.errors import SourceError

# Each field's usual names, the likeliest first, compared without case, spaces or punctuation.
_USUAL_NAMES = {
    "kind": "kind",
    "text": "text full_text tweet tweet_text post_text texts content body message post",
    "id": "id id_str tweet_id status_id",
    "created_at": "created_at timestamp datetime date date_posted posted_at created",
    "edited_at": "edited_at",
    "title": "title headline",
    "url": "url link",
    "lang": "lang language",
    "images": "images image image_url image_path",
    "label": "label is_misinfo binary_class binary_label",
    "author": "author_id user_id author username screen_name user",
    "followers": "followers followers_count follower_count author_followers user_followers",
    "verified": "verified author_verified user_verified user_is_verified is_verified",
    "post_id": "post_id",
    "parent_id": "parent_id",
    "action": "action",
    "alert_id": "alert_id",
    "decision": "decision",
    "reviewer": "reviewer",
    "note": "note",
    "claim": "claim",
    "reposts": "reposts repost_count retweets retweet_count shares",
    "likes": "likes like_count favorite_count favourite_count",
    "replies": "replies reply_count",
}
_USUAL_FACT_CHECK_NAMES = {
    "claim": "claim claim_reviewed claim_text vclaim statement text",
    "id": "id claim_id vclaim_id",
    "title": "title headline",
    "rating": "rating textual_rating verdict ruling label",
    "rating_text": "rating_text",
    "url": "url review_url link",
    "publisher": "publisher fact_checker",
    "reviewed": "reviewed review_date date_published date",
}
_OF_AUTHOR = ("followers", "verified")
_PROSE_FIELDS = ("text", "title")
# How R, pandas, databases and spreadsheets write a value that they lack. In an id or a language it could be a real one.
_MISSING = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "None", "\\N"}
_MISSING |= {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
_MEASURED_FIELDS = {"followers", "verified", "reposts", "likes", "replies", "created_at", "edited_at"}
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")

Columns = Mapping[str, list[int]]


def comparable(name: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", name).casefold()


class Layout:
    """The fields of one kind of record. A table's header must name one of the `essential` ones."""

    def __init__(self, usual_names: Mapping[str, str], *essential: str) -> None:
        self._usual = {field: list(map(comparable, names.split())) for field, names in usual_names.items()}
        self.essential = essential

    def parse_map(self, pairs: Sequence[str]) -> dict[str, str]:
        """From `field=column` flags. An empty column name switches the field off."""
        chosen = {}
        for pair in pairs:
            field, equals, column = pair.partition("=")
            if not equals or field not in self._usual:
                fields = ", ".join(self._usual)
                raise SourceError(f"--map {pair!r} is not FIELD=COLUMN with one of these fields: {fields}")
            chosen[field] = column
        return chosen

    def find(self, names: Sequence[str], chosen: Mapping[str, str]) -> dict[str, list[int]]:
        """For each field present, the positions of the columns with its likeliest name."""
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(names):
            positions.setdefault(comparable(name), []).append(position)
        positions.pop("", None)
        taken = set(map(comparable, chosen.values()))
        found = {}
        unclaimed = {field: [name for name in usual if name not in taken] for field, usual in self._usual.items()}
        for field, wanted in (unclaimed | {field: [comparable(name)] for field, name in chosen.items()}).items():
            if present := [name for name in wanted if name in positions]:
                found[field] = positions[present[0]]
        return found


EVENTS = Layout(_USUAL_NAMES, "text", "kind")
FACT_CHECKS = Layout(_USUAL_FACT_CHECK_NAMES, "claim")


def named_values(values: Sequence[Any], columns: Columns) -> dict[str, Any]:
    """One record's values by field, without the empty ones."""
    fields = {}
    for field, (position, *_) in columns.items():
        value = values[position] if position < len(values) else None
        if isinstance(value, str) and field not in _PROSE_FIELDS:
            value = value.strip() or None
            if field in _MEASURED_FIELDS and value in _MISSING:
                value = None
        # NaN alone differs from itself.
        if value is not None and value == value:
            fields[field] = value
    return fields


def event_fields(values: Sequence[Any], columns: Columns, kind: str = "post") -> dict[str, Any]:
    """One record's values in the shape of an event."""
    fields = {"kind": kind} | named_values(values, columns)
    fields |= {name: fields[name].lower() for name in ("kind", "decision") if isinstance(fields.get(name), str)}
    if fields["kind"] == "post" and "id" not in columns and "post_id" in fields:
        fields["id"] = fields.pop("post_id")
    return _with_author(fields)


def _with_author(fields: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(fields.get("author"), dict):
        author = {"id": fields.pop("author", None)} | {name: fields.pop(name, None) for name in _OF_AUTHOR}
        if any(value is not None for value in author.values()):
            fields["author"] = author
    return fields


def remapped(event: dict[str, Any], record: Mapping[str, Any], chosen: Mapping[str, str]) -> dict[str, Any]:
    """Applies `--map` to an event that was made from a record of a known shape. It can name the keys of either."""
    if not chosen:
        return event
    offered = {**event, **record}
    columns = {field: own for field, own in EVENTS.find(list(offered), chosen).items() if field in chosen}
    kept = {field: value for field, value in event.items() if chosen.get(field) != ""}
    if isinstance(author := kept.pop("author", None), dict):
        kept |= {"author": author.get("id")} | {name: author.get(name) for name in _OF_AUTHOR if name not in chosen}
    return _with_author(kept | named_values(list(offered.values()), columns))
