"""Bluesky's Jetstream messages. Ids are AT URIs."""

from stream.sources.platforms.events import Fields, converter, delete, engagement, post_or_comment, present

POSTS = "app.bsky.feed.post"
ACTIONS = {"app.bsky.feed.like": "like", "app.bsky.feed.repost": "repost"}


def recognises(record: Fields) -> bool:
    return "did" in record and "time_us" in record


@converter("Bluesky Jetstream")
def events_of(record: Fields) -> list[Fields]:
    """Nothing for follows, profiles and the like, for an edited reply, or for a like or repost that is taken back."""
    if record["kind"] != "commit":
        return []
    did, commit = record["did"], record["commit"]
    collection, operation = commit["collection"], commit["operation"]
    # A record's own createdAt is whatever its author's app chose to write.
    uri, time = f"at://{did}/{collection}/{commit['rkey']}", int(record["time_us"]) / 1e6
    if collection in ACTIONS and operation == "create":
        return [engagement(ACTIONS[collection], uri, commit["record"]["subject"]["uri"], time)]
    if collection != POSTS:
        return []
    if operation == "delete":
        return [delete(uri, time)]
    post = commit["record"]
    content = present(
        id=uri,
        text=post["text"],
        author={"id": did},
        url=f"https://bsky.app/profile/{did}/post/{commit['rkey']}",
        lang=_language(post.get("langs") or []),
        images=_images(did, post.get("embed") or {}) or None,
    ) | {"edited_at" if operation == "update" else "created_at": time}
    if reply := post.get("reply"):
        return [] if operation == "update" else [post_or_comment(content, reply["parent"]["uri"], reply["root"]["uri"])]
    return [post_or_comment(content, None)]


def _language(tags: list[str]) -> str | None:
    """A post that is partly in English can be judged."""
    return min(filter(None, tags), key=lambda tag: tag.lower().partition("-")[0] != "en", default=None)


def _images(did: str, embed: Fields) -> list[str]:
    # A quote with pictures has them one level down. The oldest blobs have `cid` in place of `ref`.
    blobs = (image["image"] for image in embed.get("media", embed).get("images", ()))
    cids = (blob.get("cid") or blob["ref"]["$link"] for blob in blobs)
    return [f"https://cdn.bsky.app/img/feed_fullsize/plain/{did}/{cid}@jpeg" for cid in cids]
