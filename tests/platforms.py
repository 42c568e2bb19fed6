"""Invented records in the shapes that platforms send."""

import json

TWEETED = "Fri Mar 01 10:00:00 +0000 2024"
SENT = "2024-03-01T10:00:00.000Z"


def tweet(own, text="Tea &amp; kelp", **more):
    user = {"id_str": "7", "followers_count": 300, "verified": True}
    return {"id_str": own, "text": text, "created_at": TWEETED, "user": user, "retweet_count": 40} | more


def tweet_v2(own, text="Tea &amp; kelp", refers=None, **more):
    references = [{"type": kind, "id": target} for kind, target in (refers or {}).items()]
    words = {"id": own, "text": text, "created_at": SENT, "author_id": "7"}
    return words | {"referenced_tweets": references, "public_metrics": {"retweet_count": 40}} | more


def commit(collection, key, operation="create", **record):
    change = {"operation": operation, "collection": f"app.bsky.{collection}", "rkey": key}
    return {"did": "did:plc:a", "time_us": 1709287200000000, "kind": "commit", "commit": change | {"record": record}}


def at(key, collection="feed.post"):
    return f"at://did:plc:a/app.bsky.{collection}/{key}"


def status(own, content="<p>Tea &amp; kelp</p>", **more):
    account = {"acct": "ada@example.org", "followers_count": 300}
    return {"id": own, "content": content, "created_at": SENT, "account": account, "reblogs_count": 40} | more


def frame(event, payload):
    return {
        "stream": ["public"],
        "event": event,
        "payload": payload if isinstance(payload, str) else json.dumps(payload),
    }


def submission(own, **more):
    words = {"title": "Tea &amp; kelp", "selftext": ""}
    return {"id": own, "subreddit": "tea", "created_utc": 1709287200, "author": "ada", "score": 40} | words | more


def reddit_comment(own, post, parent, body="Source?"):
    thread = {"link_id": f"t3_{post}", "parent_id": parent}
    return {"id": own, "subreddit": "tea", "created_utc": "1709287200", "author": "[deleted]", "body": body} | thread
