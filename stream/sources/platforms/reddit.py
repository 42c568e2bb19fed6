"""Reddit's submissions and comments, as Pushshift dumps them or the API wraps them."""

from html import unescape

from stream.sources.platforms.events import Fields, author, converter, present

_GONE = ("[deleted]", "[removed]")


def recognises(record: Fields) -> bool:
    if "subreddit" in record:
        return "created_utc" in record and ("link_id" in record or "selftext" in record)
    return "data" in record and record.get("kind") in ("Listing", "t1", "t3", "more")


@converter("Reddit")
def events_of(record: Fields) -> list[Fields]:
    """Nothing for the placeholder that stands for more comments."""
    match record.get("kind"):
        case "Listing":
            return [event for child in record["data"]["children"] for event in events_of(child)]
        case "more":
            return []
        case "t1" | "t3":
            # A comment without replies has an empty string here.
            replies = record["data"].get("replies")
            return [_event(record["data"]), *(events_of(replies) if isinstance(replies, dict) else ())]
    return [_event(record)]


def _event(record: Fields) -> Fields:
    name = record.get("author")
    shared = present(id=record["id"], created_at=record["created_utc"])
    shared |= author(None if name in _GONE else name, None, live=False)
    if "link_id" in record:
        parent = record.get("parent_id") or ""
        return shared | present(
            kind="comment",
            text=_words(record["body"]),
            post_id=record["link_id"].removeprefix("t3_"),
            parent_id=parent[3:] if str(parent).startswith("t1_") else None,
        )
    edited, permalink = record.get("edited"), record.get("permalink")
    return shared | present(
        kind="post",
        title=unescape(record["title"]),
        text=_words(record.get("selftext") or ""),
        # Old dumps say only true or false.
        edited_at=None if isinstance(edited, bool) else edited or None,
        url=permalink and f"https://www.reddit.com{permalink}",
        images=[record["url"]] if record.get("post_hint") == "image" else None,
        # Votes down can make a score negative.
        likes=None if record.get("score") is None else max(0, int(record["score"])),
        replies=record.get("num_comments"),
    )


def _words(text: str) -> str:
    return "" if text in _GONE else unescape(text)
