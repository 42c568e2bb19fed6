"""Weibo CED: each post in one folder, and its responses under the same name in a folder that gives the label."""

from functools import partial
from pathlib import Path

from stream.sources.corpora.documents import FileRows, json_files, rows_of
from stream.sources.platforms.events import Fields, author, converter, post_or_comment, present
from stream.sources.rows import ReadOptions

POSTS = "original-microblog"
LABEL_OF_RESPONSES = {"rumor-repost": "fake", "non-rumor-repost": "real"}


def read_weibo(folder: Path, options: ReadOptions) -> FileRows:
    for name in sorted({path.name for own in (POSTS, *LABEL_OF_RESPONSES) for path in json_files(folder / own)}):
        post, responses = folder / POSTS / name, [own for own in LABEL_OF_RESPONSES if (folder / own / name).is_file()]
        if post.is_file():
            label = LABEL_OF_RESPONSES[responses[0]] if len(responses) == 1 else None
            yield from rows_of(post, converter("Weibo")(partial(_post, post.stem, label)), options)
        for own in responses:
            yield from rows_of(folder / own / name, converter("Weibo")(partial(_response, post.stem)), options)


def _post(name: str, label: str | None, record: Fields) -> list[Fields]:
    """Its name is NUMBER_POST_AUTHOR."""
    user = record["user"] if isinstance(record.get("user"), dict) else {}
    post = present(
        id=name,
        text=record["text"],
        created_at=record.get("time"),
        lang="zh",
        label=label,
        reposts=record.get("reposts"),
        likes=record.get("likes"),
        replies=record.get("comments"),
    ) | author(name.rpartition("_")[2], user.get("followers"), user.get("verified"), live=False)
    return [post_or_comment(post, None)]


def _response(post_id: str, record: Fields) -> list[Fields]:
    # Times are Beijing's. A few were copied from the page without their year, and are left out.
    date = record.get("date") or ""
    response = present(
        id=record.get("mid") or None, text=record["text"], created_at=f"{date}+08:00" if date[:4].isdigit() else None
    ) | author(record.get("uid") or None, None, live=False)
    return [post_or_comment(response, record.get("parent") or post_id, post_id)]
