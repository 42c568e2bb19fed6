import gc
import json
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from stream.drivers import scoring
from stream.records.inputs import Post
from stream.records.internal import Origin, Received
from stream.settings import Settings
from tests.conftest import TOCSIN
from tests.samples import BRIDGE_POSTS, FALSE_CLAIMS, read_lines, write_lines
from tests.waiting import until

pytestmark = pytest.mark.usefixtures("detector", "models", "examiner")


@contextmanager
def served(*arguments):
    with subprocess.Popen([TOCSIN, *arguments, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().split()[-1]
            yield lambda path: httpx.get(f"{url}/api/{path}", timeout=60).json()
        finally:
            # Python can swallow the signal's exception, as in the middle of an import.
            while server.poll() is None:
                server.terminate()
                with suppress(subprocess.TimeoutExpired):
                    server.wait(60)
    assert server.returncode == 0


def test_a_confirmation_catches_the_very_next_paraphrase_in_a_replay_and_leaves_the_live_bank_alone(tocsin):
    others = [
        "The Golden Gate Bridge did not collapse in the earthquake",
        "We felt the earthquake on the Golden Gate Bridge",
    ]
    records = [
        {"id": "missed", "text": BRIDGE_POSTS[0]},
        {"kind": "feedback", "post_id": "missed", "decision": "confirm"},
        *({"id": text, "text": text} for text in (BRIDGE_POSTS[1], *others)),
        {"kind": "feedback", "post_id": "missed", "decision": "undo"},
        {"id": "late", "text": BRIDGE_POSTS[1]},
    ]
    summary = json.loads(tocsin("replay", write_lines(Path("in.jsonl"), records), "--out", "run", "--json").stdout)
    scores = read_lines(Path("run/scores.jsonl"))
    assert ([score["flagged"] for score in scores], summary["reviews"]) == ([False, True, False, False, False], 2)
    assert "Golden" not in json.dumps([scores[1]["matches"], scores[1]["reasons"]])
    alerts = read_lines(Path("run/alerts.jsonl"))
    assert [(own["status"], own["post_count"]) for own in alerts] == [("opened", 1), ("retracted", 1)]
    assert tocsin("claims", "list").stdout == ""


def test_a_replays_folder_is_served_and_its_decisions_exported(tocsin):
    records = [
        *({"id": f"p{n}", "text": FALSE_CLAIMS[0]} for n in range(3)),
        {"kind": "feedback", "post_id": "p1", "decision": "Dismiss"},
    ]
    tocsin("replay", write_lines(Path("in.jsonl"), records), "--out", "run")
    with served("serve", "run") as get:
        assert get("alerts")["items"] == read_lines(Path("run/alerts.jsonl"))[-1:]
        assert get("rankings")["items"] == read_lines(Path("run/rankings.jsonl"))[-3:]
    (example,) = map(json.loads, tocsin("reviews", "run").stdout.splitlines())
    assert (example["id"], example["text"], example["label"]) == ("p1", FALSE_CLAIMS[0], "ok")


def test_a_folder_without_a_replay_is_named_and_not_made(tocsin):
    assert ("no replay in nowhere" in tocsin("serve", "nowhere", expect=1).stderr, Path("nowhere").exists()) == (
        True,
        False,
    )


def test_the_demo_serves_its_sample_while_it_plays():
    with served("demo") as get:
        until(lambda: get("alerts")["items"])
        assert get("health")["scored"] < 40
        until(lambda: any(alert["examination"] for alert in get("alerts")["items"]))


def test_a_scoring_process_keeps_no_text_in_its_caches():
    def score():
        text = f"{FALSE_CLAIMS[0]} {'zq' * 2} marker"
        scoring.run_both(Settings(), scoring.Banks(), [Received(Post(text=text), "a", 0, Origin("test", 1))])

    def holds(value):
        if isinstance(value, tuple) and not gc.is_tracked(value):
            return any(map(holds, value))
        return isinstance(value, str) and f"{'zq' * 2} marker" in value

    score()
    gc.collect()
    assert not any(holds(value) for owner in gc.get_objects() for value in gc.get_referents(owner))
