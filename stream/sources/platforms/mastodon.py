"""Mastodon's statuses, thread contexts and streaming frames. Ids are those of the server that was asked."""

import re

from pydantic_core import from_json

from stream.sources.platforms.events import Fields, author, converter, delete, engagement, post_or_comment, present

_LINE_END = re.compile(r"<br\s*/?>|</li>")
_PARAGRAPH_END = re.compile(r"</(?:p|blockquote|pre|h\d)>")


def recognises(record: Fields) -> bool:
    is_status = "content" in record and isinstance(record.get("account"), dict) and "acct" in record["account"]
    is_frame = "event" in record and record.keys() <= {"stream", "event", "payload"}
    return is_status or is_frame or record.keys() >= {"ancestors", "descendants"}


@converter("Mastodon")
def events_of(record: Fields) -> list[Fields]:
    """Nothing for notifications, announcements and the like, or for an edited reply."""
    if "descendants" in record:
        return [_event(status) for status in (*record["ancestors"], *record["descendants"])]
    match record.get("event"):
        case None:
            return [_event(record)]
        case "delete":
            return [delete(record["payload"])]
        case "update":
            return [_event(from_json(record["payload"]), live=True)]
        case "status.update":
            edit = _event(from_json(record["payload"]), live=True)
            # It happens when it is made, not when the post was.
            made = edit.pop("created_at", None)
            return [{"edited_at": made} | edit] if edit["kind"] == "post" else []
    return []


def _event(status: Fields, *, live: bool = False) -> Fields:
    if status.get("reblog"):
        return engagement("repost", status["id"], status["reblog"]["id"], status["created_at"])
    account, attachments = status["account"], status.get("media_attachments") or ()
    content = present(
        id=status["id"],
        text=_plain(status["content"]),
        title=status.get("spoiler_text") or None,
        created_at=status["created_at"],
        edited_at=status.get("edited_at"),
        url=status.get("url"),
        lang=status.get("language") or None,
        images=[own["url"] for own in attachments if own["type"] == "image" and own.get("url")] or None,
        reposts=status.get("reblogs_count"),
        likes=status.get("favourites_count"),
        replies=status.get("replies_count"),
    ) | author(account["acct"], account.get("followers_count"), live=live)
    return post_or_comment(content, status.get("in_reply_to_id"))


def _plain(html: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    return LexborHTMLParser(_PARAGRAPH_END.sub("\\g<0>\n\n", _LINE_END.sub("\n", html))).text().strip()
