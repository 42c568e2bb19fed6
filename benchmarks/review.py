"""What answering the first alerts adds on a subject that the model has never seen."""

from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from more_itertools import unique_everseen

from benchmarks.replays import replayed
from benchmarks.report import Figures
from detectors.training import corpora
from detectors.training.examples import text_key

_ANSWERED = 50


def learning_from_review(data: Path, model: Path) -> Figures:
    """The alerts are answered together as the last of them opens, each by the label of its post.

    Every narrative gets an alert, as under the default rule the corpus has fewer than are to be answered.
    """
    rows = sorted(corpora.table(data / "monkeypox" / "monkeypox.csv"), key=lambda row: row["created_at"])
    posts = [{"id": str(place), "text": row["text"], "created_at": row["created_at"]} for place, row in enumerate(rows)]
    false = {str(place): row["binary_class"] == "1" for place, row in enumerate(rows)}
    without = replayed(posts, model=model, alert_authors=1)
    opened = list(unique_everseen(without.events, key=lambda event: event.alert_id))[:_ANSWERED]
    cut = 1 + max(int(post_id) for event in opened for post_id in event.post_ids)
    answers: list[dict[str, Any]] = [
        {
            "kind": "feedback",
            "alert_id": event.alert_id,
            "decision": "confirm" if fmean(false[own] for own in event.post_ids) > 0.5 else "dismiss",
        }
        for event in opened
    ]
    answered = replayed([*posts[:cut], *answers, *posts[cut:]], model=model, alert_authors=1)
    yield "alerts answered", len(answers)
    yield "of them confirmed", sum(answer["decision"] == "confirm" for answer in answers)
    yield "later posts", len(posts) - cut
    seen = {text_key(post["text"]) for post in posts[:cut]}
    later = {post["id"]: false[post["id"]] for post in posts[cut:]}
    fresh = {post["id"]: false[post["id"]] for post in posts[cut:] if text_key(post["text"]) not in seen}
    for name, outcome in (("without", without), ("with", answered)):
        flagged = {post_id for post_id, post in outcome.posts.items() if post.flagged}
        yield from _figures(f"{name} answers, flagged", later, flagged.__contains__)
        yield from _figures(f"{name} answers, flagged, copies aside", fresh, flagged.__contains__)
        yield from _figures(f"{name} answers, in a standing alert", later, outcome.alerted)


def _figures(name: str, false: Mapping[str, bool], caught: Callable[[str], bool]) -> Figures:
    right = sum(truth and caught(post_id) for post_id, truth in false.items())
    yield f"{name}: precision", right / max(1, sum(map(caught, false)))
    yield f"{name}: recall", right / sum(false.values())
