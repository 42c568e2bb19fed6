import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.conftest import TOCSIN
from tests.endpoint import SECRET, Endpoint
from tests.feed_servers import Jetstream, commit, uri
from tests.samples import FALSE_CLAIMS, ORDINARY_POSTS
from tests.waiting import PATIENCE_SECONDS, until


@contextmanager
def following(server, *arguments):
    command = [TOCSIN, "follow", "bluesky", "--url", server.url, "--json", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def stopped(process):
    process.terminate()
    printed, errors = process.communicate(timeout=PATIENCE_SECONDS)
    assert (process.returncode, "Traceback" in errors) == (0, False), errors
    return json.loads(printed)


@pytest.mark.usefixtures("detector")
def test_a_feed_reaches_the_dashboard_and_a_webhook_and_its_deletes_reach_the_store(tocsin, monkeypatch):
    messages = [
        commit(0, "gone", text=f"{FALSE_CLAIMS[0]} zqzq"),
        *(commit(10 * n, f"p{n}", text=FALSE_CLAIMS[0]) for n in (1, 2, 3)),
        commit(40, "dull", text=ORDINARY_POSTS[0]),
        commit(50, "gone", operation="delete"),
        commit(60, "last", text=ORDINARY_POSTS[4]),
    ]
    with Jetstream(messages, drop_after=4) as server, Endpoint() as endpoint:
        monkeypatch.setenv("TOCSIN_WEBHOOKS", json.dumps([{"url": endpoint.url, "secret": SECRET}]))
        with following(server, "--port", "0", "--workers", "1", "--keyword", "vaccine") as process:
            api = next(line for line in process.stderr if "dashboard" in line).split()[-1] + "/api"
            until(lambda: httpx.get(f"{api}/health", timeout=60).json()["scored"] == 5)
            (alert,) = httpx.get(f"{api}/alerts", timeout=60).json()["items"]
            assert (alert["claim"], alert["post_ids"]) == (FALSE_CLAIMS[0], [uri(f"p{n}") for n in (1, 2, 3)])
            assert json.loads(until(lambda: endpoint.requests)[0][1])["type"] == "alert.opened"
            second = tocsin("follow", "mastodon", "--url", f"http://{server.address}", "--port", 0, expect=1)
            assert "several feeds need --kafka" in second.stderr
            tally = stopped(process)
    assert (tally["events"], tally["skipped"]["no keyword"], tally["reconnections"]) == (6, 1, 1)
    assert not any(b"zqzq" in path.read_bytes() for path in Path("home").rglob("*") if path.is_file())


def test_the_live_state_is_left_to_workers_where_there_are_some(tocsin, monkeypatch):
    with Jetstream([]) as server:
        monkeypatch.setenv("TOCSIN_BROKERS", server.address)
        assert "pass --kafka" in tocsin("follow", "bluesky", "--url", server.url, expect=1).stderr
    assert server.requests == []
