"""The corpora that are tables, known by their column names. Constraint needs only the usual ones."""

from collections.abc import Callable, Set
from dataclasses import replace
from functools import partial
from html import unescape
from pathlib import Path

from stream.records.fields import DateOrder
from stream.sources.columns import comparable
from stream.sources.conventions import Convention
from stream.sources.corpora.mediaeval import MediaEval
from stream.sources.formats import Format
from stream.sources.platforms.events import Fields, author, engagement, post_or_comment

_PHEME_RETWEET = "id thread_id created_at user_id followers verified"


def conventions_for(path: Path | None, format: Format | None) -> list[Convention]:
    """Those that a file may follow. A pipe has no `path`."""
    mediaeval = Convention(amend=MediaEval(path and path.parent).amend, quoted=False)
    corpora = {
        Format.FNIR: [
            Convention(
                _having("date_posted link text region"),
                labels={"0": "fake", "1": "real"},
                date_order=DateOrder.MONTH_FIRST,
            )
        ],
        Format.MONKEYPOX: [Convention(_having("text binary_class ternary_class"), labels={"1": "fake", "0": "real"})],
        Format.FAKENEWSNET: [
            Convention(
                _having("id news_url title tweet_ids"),
                {"text": "title", "url": "news_url"},
                amend=partial(_headline, path),
            )
        ],
        Format.PHEME: [
            Convention(_exactly(_PHEME_RETWEET), {"post_id": "thread_id"}, amend=_pheme_retweet),
            Convention(
                _having(f"{_PHEME_RETWEET} text media_ids"),
                {"post_id": "thread_id", "veracity": "veracity", "event": "event"},
                amend=_pheme_tweet,
            ),
        ],
        Format.MEDIAEVAL: [
            replace(mediaeval, recognises=_having(f"{text} {images} user_id timestamp"), columns={"images": images})
            for images in ("image_id", "image_ids")
            for text in ("post_text", "tweet_text")
        ],
    }
    if format is None:
        return [*(own for group in corpora.values() for own in group), Convention()]
    return corpora.get(format, [Convention()])


def _having(names: str) -> Callable[[Set[str]], bool]:
    return set(map(comparable, names.split())).issubset


def _exactly(names: str) -> Callable[[Set[str]], bool]:
    wanted = set(map(comparable, names.split()))
    return lambda present: present == wanted


def _headline(path: Path | None, fields: Fields) -> Fields:
    """FakeNewsNet's lists have only titles, and are named as in politifact_fake.csv."""
    labels = [{"label": label} for label in ("fake", "real") if path and f"_{label}" in path.name.lower()]
    return (labels[0] if len(labels) == 1 else {}) | fields | {"title": fields.get("text"), "text": ""}


def _pheme_retweet(fields: Fields) -> Fields:
    return engagement("repost", fields.get("id"), fields.get("post_id"), fields.get("created_at"))


def _pheme_tweet(fields: Fields) -> Fields:
    """Some reactions have no parent, so a source is known by its id."""
    user, thread = fields.pop("author", {}), fields.pop("post_id", None)
    fields |= author(user.get("id"), user.get("followers"), user.get("verified"), live=False)
    if isinstance(fields.get("text"), str):
        fields["text"] = unescape(fields["text"])
    return post_or_comment(fields, None if fields.get("id") == thread else fields.get("parent_id", thread), thread)
