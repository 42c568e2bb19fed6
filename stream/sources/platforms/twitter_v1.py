"""Tweets and stream notices of the Twitter API v1.1."""

from html import unescape

from stream.sources.platforms.events import Fields, author, converter, delete, engagement, post_or_comment, present

_NOTICES = {"delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"}


def recognises(record: Fields) -> bool:
    if "id_str" in record:
        return isinstance(record.get("user"), dict)
    return len(record) == 1 and record.keys() <= _NOTICES


@converter("Twitter v1.1")
def events_of(record: Fields) -> list[Fields]:
    if "delete" in record:
        return [delete(record["delete"]["status"]["id_str"], record["delete"].get("timestamp_ms"))]
    if record.keys() & _NOTICES:
        return []
    if original := record.get("retweeted_status"):
        return [engagement("repost", record["id_str"], original["id_str"], record.get("created_at"))]
    return [own_words(record)]


def own_words(tweet: Fields) -> Fields:
    """The tweet as a post or a comment."""
    whole, user = tweet.get("extended_tweet") or tweet, tweet["user"]
    media = (whole.get("extended_entities") or whole.get("entities") or {}).get("media") or ()
    content = present(
        id=tweet["id_str"],
        text=unescape(whole["full_text"] if "full_text" in whole else whole["text"]),
        created_at=tweet.get("created_at"),
        url=address(tweet["id_str"]),
        lang=tweet.get("lang"),
        images=[own.get("media_url_https") or own["media_url"] for own in media] or None,
        reposts=tweet.get("retweet_count"),
        likes=tweet.get("favorite_count"),
        replies=tweet.get("reply_count"),
    )
    # Only the streaming API stamps a tweet with the time of its delivery.
    live = "timestamp_ms" in tweet
    content |= author(
        user.get("id_str") or user.get("id"), user.get("followers_count"), user.get("verified"), live=live
    )
    return post_or_comment(content, tweet.get("in_reply_to_status_id_str") or tweet.get("in_reply_to_status_id"))


def address(tweet_id: str) -> str:
    return f"https://twitter.com/i/status/{tweet_id}"
