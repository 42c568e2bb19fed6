"""The Twitter API v2: pages, stream messages, tweets as twarc flattens them, and compliance records."""

from html import unescape

from stream.sources.platforms.events import Fields, author, converter, delete, engagement, post_or_comment, present
from stream.sources.platforms.twitter_v1 import address

_OF_A_TWEET = {"edit_history_tweet_ids", "referenced_tweets", "public_metrics", "__twarc"}
_OF_A_RESPONSE = {"includes", "matching_rules"}
_OF_COMPLIANCE = {"id", "action", "created_at", "reason"}


def recognises(record: Fields) -> bool:
    names, data, meta = record.keys(), record.get("data"), record.get("meta")
    if isinstance(data, dict) and (data.keys() & _OF_A_TWEET or "delete" in data):
        return True
    is_response = ("data" in names and names & _OF_A_RESPONSE) or (isinstance(meta, dict) and "result_count" in meta)
    is_compliance = names >= _OF_COMPLIANCE and names.isdisjoint(("kind", "text"))
    return bool(is_response or is_compliance or names & _OF_A_TWEET)


@converter("Twitter v2")
def events_of(record: Fields) -> list[Fields]:
    if "action" in record:
        erased = record["action"] == "delete" and record["reason"] != "scrub_geo"
        return [delete(record["id"], record.get("redacted_at") or record["created_at"])] if erased else []
    if "text" in record:
        return [_event(record, {}, {}, live="matching_rules" in record)]
    data, includes = record.get("data", []), record.get("includes", {})
    if "delete" in data:
        return [delete(data["delete"]["tweet"]["id"], data["delete"].get("event_at"))]
    users = {user["id"]: user for user in includes.get("users", ())}
    media = {own["media_key"]: own for own in includes.get("media", ())}
    tweets = [data] if isinstance(data, dict) else data
    return [_event(tweet, users, media, live="matching_rules" in record) for tweet in tweets]


def _event(tweet: Fields, users: dict[str, Fields], media: dict[str, Fields], *, live: bool) -> Fields:
    referenced = {own["type"]: own["id"] for own in tweet.get("referenced_tweets") or ()}
    if "retweeted" in referenced:
        return engagement("repost", tweet["id"], referenced["retweeted"], tweet.get("created_at"))
    user, counts = tweet.get("author") or users.get(tweet.get("author_id", ""), {}), tweet.get("public_metrics") or {}
    attachments = tweet.get("attachments") or {}
    attached = attachments.get("media") or [media.get(key, {}) for key in attachments.get("media_keys", ())]
    content = present(
        id=tweet["id"],
        text=unescape((tweet.get("note_tweet") or tweet)["text"]),
        created_at=tweet.get("created_at"),
        url=address(tweet["id"]),
        lang=tweet.get("lang"),
        images=[url for own in attached if (url := own.get("url") or own.get("preview_image_url"))] or None,
        reposts=counts.get("retweet_count"),
        likes=counts.get("like_count"),
        replies=counts.get("reply_count"),
    )
    followers = (user.get("public_metrics") or {}).get("followers_count")
    content |= author(tweet.get("author_id"), followers, user.get("verified"), live=live)
    # An edit is a new tweet with a new id. The post keeps its first.
    first = (tweet.get("edit_history_tweet_ids") or [tweet["id"]])[0]
    if first != tweet["id"] and "created_at" in content:
        content |= {"id": first, "version_id": tweet["id"], "edited_at": content["created_at"]}
    return post_or_comment(content, referenced.get("replied_to"), tweet.get("conversation_id"))
