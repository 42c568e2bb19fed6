"""FakeNewsNet as its downloader leaves it: <site>/<fake|real>/<id>/ with the article and any tweets about it."""

from functools import partial
from pathlib import Path

from stream.sources.corpora.documents import FileRows, json_files, rows_of
from stream.sources.platforms import twitter_v1
from stream.sources.platforms.events import Fields, converter, post_or_comment, present
from stream.sources.rows import ReadOptions

ARTICLE, TWEETS = "news content.json", "tweets"


def read_article(folder: Path, options: ReadOptions) -> FileRows:
    yield from rows_of(folder / ARTICLE, converter("FakeNewsNet")(partial(_article, folder)), options)
    for path in json_files(folder / TWEETS):
        yield from rows_of(path, converter("FakeNewsNet")(partial(_comment, folder.name)), options)


def _article(folder: Path, record: Fields) -> list[Fields]:
    time, label = record.get("publish_date"), folder.parent.name
    article = present(
        id=folder.name,
        title=record.get("title") or None,
        text=record["text"],
        url=record.get("url"),
        # The crawler took some other numbers on a page for its date.
        created_at=time if time and float(time) > 0 else None,
        images=[record["top_img"]] if record.get("top_img") else None,
        label=label if label in ("fake", "real") else None,
    )
    return [post_or_comment(article, None)]


def _comment(article: str, tweet: Fields) -> list[Fields]:
    return [post_or_comment(twitter_v1.own_words(tweet), article)]
