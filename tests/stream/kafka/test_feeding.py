"""What puts events on the input topics: a feed, and a replay that is stopped on its way."""

import json
import subprocess
from pathlib import Path

from stream.drivers.kafka.topics import Names
from tests.cli.test_follow import following, stopped
from tests.conftest import TOCSIN
from tests.feed_servers import Jetstream, commit, uri
from tests.samples import write_lines
from tests.waiting import PATIENCE_SECONDS, until


def test_a_feed_goes_to_the_live_topics_and_on_from_its_cursor(live):
    like = commit(10, "like", "like", subject={"uri": uri("a")})
    with Jetstream([commit(0, "a", text="one"), like, commit(20, "b", text="two"), commit(21, "bad")]) as server:
        with following(server, "--kafka") as process:
            until(lambda: live.count("dead-letters"))
            assert stopped(process)["events"] == 3
        server.messages[-1] = commit(30, "c", text="three")
        with following(server, "--kafka") as process:
            until(lambda: live.count("posts") == 3)
            assert stopped(process)["skipped"] == {"sent again": 1}
    assert sorted(own["id"] for own in live.read("posts")) == [uri(key) for key in "abc"]
    assert [own["post_id"] for own in live.read("engagement")] == [uri("a")]


def test_a_paced_replay_sends_its_window_in_order_and_resumes(live, tocsin):
    records = [{"id": str(n), "text": "hello", "created_at": 10**9 + 60 * n} for n in range(40)]
    replay = ["replay", write_lines(Path("in.jsonl"), records[::-1]), "--kafka", "--name", "r", "--json"]
    replay += ["--since", str(10**9 + 60)]
    live.names = Names.of(live.settings, "r")
    with subprocess.Popen([TOCSIN, *replay, "--speed", "1"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            next(line for line in process.stderr if b"sending" in line)
            until(lambda: live.count("posts"))
        finally:
            process.terminate()
        before = json.loads(process.communicate(timeout=PATIENCE_SECONDS)[0])["events"]
    assert sorted(int(own["id"]) for own in live.read("posts")) == list(range(1, before + 1))
    after = json.loads(tocsin(*replay).stdout)
    assert (after["resumed_after"], after["events"], after["outside_window"], live.count("posts")) == (
        before,
        39,
        1,
        39,
    )
    assert "exists" in tocsin(*replay, expect=1).stderr
