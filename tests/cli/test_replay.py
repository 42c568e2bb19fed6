import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from tests.conftest import TOCSIN
from tests.samples import FALSE_CLAIMS, ORDINARY_POSTS, read_lines, write_lines

pytestmark = pytest.mark.usefixtures("detector")
OUTPUTS = ("scores", "alerts", "rankings", "dead-letters")


def traffic(count):
    texts = [*FALSE_CLAIMS[:1], *ORDINARY_POSTS]
    return [
        {"id": f"p{n}", "text": f"{texts[n % len(texts)]} {n % 100}", "created_at": 10**9 + n} for n in range(count)
    ]


def outputs(folder):
    return {name: read_lines(Path(folder, f"{name}.jsonl")) for name in OUTPUTS}


def test_every_record_is_accounted_for(tocsin):
    claim = FALSE_CLAIMS[0]
    records = [
        {"id": "a", "text": claim},
        {"id": "a", "text": f"RT @someone: {claim.upper()}!! https://t.co/x"},
        {"text": claim.replace("a", "\u0430\u200b")},
        {"id": "quiet", "text": ORDINARY_POSTS[0], "label": "fake"},
        {"id": "foreign", "text": claim, "lang": "de"},
        {"id": "bad"},
        {"kind": "comment", "post_id": "quiet", "text": "nice"},
        {"kind": "engagement", "post_id": "quiet", "likes": 4},
        {"kind": "delete", "id": "gone"},
        {"id": "gone", "text": "too late"},
    ]
    done = tocsin("replay", write_lines(Path("in.jsonl"), records), "--out", "run", "--json")
    summary, written = json.loads(done.stdout), outputs("run")
    counts = {"scored": 5, "superseded": 1, "comments": 1, "engagements": 1, "deletes": 1, "dead_letters": 1}
    assert summary.items() >= (counts | {"records": 10, "repeated_ids": 1, "not_judged": 1, "complete": True}).items()
    assert summary == json.loads(Path("run/summary.json").read_text())
    flagged = ["a", "a@in.jsonl:2", "in.jsonl:3"]
    assert [(s["id"], s["flagged"]) for s in written["scores"]] == [
        (i, i in flagged) for i in [*flagged, "quiet", "foreign"]
    ]
    assert [(alert["status"], alert["claim"], alert["post_ids"]) for alert in written["alerts"]] == [
        ("opened", claim, flagged)
    ]
    assert [(letter["line"], letter["input"]) for letter in written["dead-letters"]] == [(6, '{"id": "bad"}')]
    assert [(ranking["list"], len(ranking["items"])) for ranking in written["rankings"]] == [
        ("cps", 3),
        ("cps_all", 5),
        ("priority", 1),
    ]
    assert all(record["schema_version"] == 1 for records in written.values() for record in records)


def test_results_are_in_order_of_time_and_the_same_at_any_speed_on_any_number_of_workers(tocsin):
    source = write_lines(Path("in.jsonl"), traffic(1500)[::-1])
    tocsin("replay", write_lines(Path("sorted.jsonl"), traffic(1500)), "--out", "one", "--workers", 1)
    tocsin("replay", "/dev/stdin", "--out", "three", "--workers", 3, "--speed", 500, input=source.read_text())
    assert outputs("one") == outputs("three")
    assert [score["id"] for score in outputs("one")["scores"]] == [f"p{n}" for n in range(1500)]
    assert outputs("one")["alerts"]


def test_an_existing_folder_is_replaced_only_when_asked_and_keeps_other_files(tocsin):
    source = write_lines(Path("in.jsonl"), traffic(2))
    Path("run").mkdir()
    for name in ("scores.jsonl", "notes.txt"):
        Path("run", name).write_text("mine")
    assert "--overwrite" in tocsin("replay", source, "--out", "run", expect=1).stderr
    assert (
        "an input"
        in tocsin("replay", "run/scores.jsonl", "--out", "run", "--overwrite", "--map", "kind=", expect=1).stderr
    )
    assert Path("run/scores.jsonl").read_text() == "mine"
    assert "Posts scored" in tocsin("replay", source, "--out", "run", "--overwrite").stdout
    assert (len(outputs("run")["scores"]), Path("run/notes.txt").read_text()) == (2, "mine")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in.jsonl", "missing.csv", "--out", "run"], "cannot read missing.csv: No such file"),
        (["in.jsonl", "--out", "in.jsonl/run"], "cannot write to in.jsonl/run"),
        (["in.jsonl", "--out", "run", "--model", "nowhere"], "tocsin train"),
        (["in.jsonl", "--out", "run", "--threshold", "2"], "threshold"),
        (["in.jsonl", "--out", "run", "--speed", "0"], "--speed must be above 0"),
        (["in.jsonl", "--out", "run", "--since", "yesterday"], "--since: 'yesterday' is not a time"),
        (["in.jsonl", "--out", "run", "--since", "2024-01-02", "--until", "2024-01-01"], "earlier than --until"),
        (["in.jsonl", "--out", "run", "--since", "2024-01-02"], "they run from 2001-09-09 01:46:40"),
        (["in.jsonl", "--out", "run", "--budget", "lots"], "20/day"),
        (["in.jsonl", "--out", "run", "--encoding", "klingon"], "unknown encoding"),
    ],
)
def test_a_run_that_cannot_start_gives_one_line_and_writes_nothing(tocsin, arguments, message):
    write_lines(Path("in.jsonl"), traffic(2))
    (line,) = tocsin("replay", *arguments, expect=1).stderr.splitlines()
    assert message in line
    assert not Path("run").exists()


def test_a_failed_download_gives_one_line(tocsin, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "hub"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    source = write_lines(Path("in.jsonl"), traffic(2))
    done = tocsin("replay", source, "--out", "run", expect=1, env=os.environ | offline | {"TOCSIN_LOG_LEVEL": "error"})
    (line,) = done.stderr.splitlines()
    assert "cannot download the encoder" in line
    assert not Path("run").exists()


def test_a_file_with_no_usable_record_is_a_failure(tocsin):
    source = write_lines(Path("in.jsonl"), [{"words": "hello"}])
    assert "line 1: text" in tocsin("replay", source, "--out", "run", expect=1).stderr
    assert len(outputs("run")["dead-letters"]) == 1


@pytest.mark.parametrize("bad_records", [False, True], ids=["the store fills", "a file of lines fills"])
def test_a_full_disk_gives_one_line_and_leaves_whole_lines(tocsin, bad_records):
    source = write_lines(Path("in.jsonl"), [{"junk": "x" * 500}] * 3000 if bad_records else traffic(3000))
    limit = 600_000
    done = tocsin(
        "replay",
        source,
        "--out",
        "run",
        expect=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    (line,) = done.stderr.splitlines()
    assert "cannot write to run" in line
    assert any(outputs("run").values())


@pytest.fixture
def long_run():
    """Its posts and its flags: it would take an hour."""
    return 400, ["--speed", "0.1"]


@pytest.fixture
def running(long_run):
    """A long replay that has written its first scores."""
    source = write_lines(Path("in.jsonl"), traffic(long_run[0]))
    command = [TOCSIN, "replay", source, "--out", "run", "--json", "--workers", "2", *long_run[1]]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A test run in the background ignores Ctrl-C, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        scores = Path("run/scores.jsonl")
        while process.poll() is None and not (scores.exists() and scores.stat().st_size):
            time.sleep(0.05)
        yield process
        process.kill()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_leaves_whole_lines_and_a_true_summary(running, stop):
    os.killpg(running.pid, stop)
    printed, errors = running.communicate(timeout=120)
    summary = json.loads(printed)
    assert (running.returncode, errors, summary["complete"]) == (130, "", False)
    assert 0 < len(outputs("run")["scores"]) == summary["scored"] < 400
    assert "interrupted" in Path("run/report.html").read_text()


def workers_of(process):
    return [child for child in psutil.Process(process.pid).children() if "spawn_main" in " ".join(child.cmdline())]


@pytest.mark.parametrize("long_run", [(20_000, ["--speed", "100"])])
def test_a_killed_worker_stops_the_run_with_one_line(running):
    workers_of(running)[0].kill()
    (line,) = running.communicate(timeout=120)[1].splitlines()
    assert (running.returncode, "worker process was killed" in line) == (1, True)


def test_a_killed_driver_takes_its_workers_along_and_is_resumed_by_the_same_command_alone(running, tocsin):
    assert workers_of(running)
    assert "another replay" in tocsin("replay", "in.jsonl", "--out", "run", "--overwrite", expect=1).stderr
    running.kill()
    # The pipes close only when every process that holds them has gone.
    running.communicate(timeout=120)
    refusal = tocsin("replay", "in.jsonl", "--out", "run", "--threshold", 0.9, "--until", 10**9 + 9, expect=1).stderr
    assert all(words in refusal for words in ("unfinished", "threshold", "other events", "--overwrite"))
    tocsin("replay", "in.jsonl", "--out", "run")
    tocsin("replay", "in.jsonl", "--out", "unbroken")
    assert outputs("run") == outputs("unbroken")
    assert "not empty" in tocsin("replay", "in.jsonl", "--out", "run", expect=1).stderr


def test_runs_are_limited_in_time_reported_on_and_compared(tocsin):
    records = [own | {"label": int(FALSE_CLAIMS[0] in own["text"])} for own in traffic(100)]
    window = (write_lines(Path("in.jsonl"), records), "--since", "2001-09-09T01:46:48Z", "--until", 10**9 + 48)
    printed = " ".join(tocsin("replay", *window, "--out", "old").stdout.split())
    assert all(words in printed for words in ("Left out 60 events", "--misinformation", "old/report.html"))
    assert [score["id"] for score in outputs("old")["scores"]] == [f"p{n}" for n in range(8, 48)]
    findings = json.loads(tocsin("report", "old", "--misinformation", 1, "--budget", "1/day", "--json").stdout)
    assert (findings["labelled"]["false"], findings["advice"]["allowed"]) == (5, 1)
    tocsin("replay", *window, "--out", "new", env=os.environ | {"TOCSIN_ALERT_AUTHORS": "6"})
    printed = " ".join(tocsin("compare", "old", "new").stdout.split())
    assert all(words in printed for words in ("alert_authors 3 -> 6", "1 -> 0 (0 new, 1 lost)", FALSE_CLAIMS[0]))
    assert "no results in nowhere" in tocsin("compare", "old", "nowhere", expect=1).stderr
