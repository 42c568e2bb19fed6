"""Which of PHEME's threads are surfaced as disputed.

Each is taken as fast-growing: they were sampled for their retweets, whose times the corpus mostly lacks.
"""

from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.replays import replayed
from benchmarks.report import Figures
from detectors.training import corpora


def disputed_threads(data: Path) -> Figures:
    paths = (path for path in (data / "pheme").glob("*.jsonl.xz") if not path.name.startswith("retweets"))
    tweets = sorted((own for path in paths for own in corpora.json_lines(path)), key=lambda own: own["created_at"])
    posts, kinds = replayed(map(_record, tweets), dispute_velocity=0).posts, defaultdict(list)
    for tweet in tweets:
        if "label" in tweet:
            kinds[f"{tweet['veracity']} rumours" if tweet["veracity"] else "non-rumours"].append(posts[tweet["id"]])
    for kind, own in sorted(kinds.items()):
        yield f"{kind}: threads", len(own)
        yield f"{kind}: disputed", fmean(post.disputed for post in own)
        yield f"{kind}: flagged by the classifier", fmean(post.flagged for post in own)


def _record(tweet: dict[str, Any]) -> dict[str, Any]:
    record = {name: tweet[name] for name in ("id", "text", "created_at")} | {"author": {"id": tweet["user_id"]}}
    reply = {"kind": "comment", "post_id": tweet["thread_id"], "parent_id": tweet["parent_id"]}
    return record if tweet["id"] == tweet["thread_id"] else record | reply
