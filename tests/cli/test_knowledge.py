"""The index and the bank, through the commands."""

import json
import socket
from pathlib import Path

import pytest

from tests.samples import BRIDGE, BRIDGE_POSTS, FALSE_CLAIMS, ORDINARY_POSTS, PAGES, read_lines, write_lines

pytestmark = pytest.mark.usefixtures("detector", "models")


def posts(*texts):
    return write_lines(Path("posts.jsonl"), [{"id": str(number), "text": text} for number, text in enumerate(texts)])


def printed(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def banked(tocsin):
    tocsin("claims", "add", write_lines(Path("claims.jsonl"), [BRIDGE]))


@pytest.fixture
def indexed(tocsin):
    tocsin("index", "add", write_lines(Path("pages.jsonl"), PAGES))


@pytest.mark.usefixtures("banked", "indexed")
def test_one_paraphrase_opens_an_alert_that_is_then_updated_with_evidence(tocsin):
    before = Path("home/tocsin.sqlite").read_bytes()
    tocsin(
        "replay", posts(*BRIDGE_POSTS, "No, the Golden Gate Bridge has not collapsed", *ORDINARY_POSTS), "--out", "run"
    )
    opened, updated = read_lines(Path("run/alerts.jsonl"))
    assert (opened["status"], opened["verdict"], opened["matches"][0]["claim_id"]) == ("opened", None, "bridge")
    assert (updated["status"], updated["verdict"], updated["post_ids"]) == ("updated", "refuted", ["0", "1"])
    assert updated["evidence"][0]["url"] == PAGES[0]["url"]
    assert Path("home/tocsin.sqlite").read_bytes() == before
    assert "rated false" in " ".join(tocsin("check", BRIDGE_POSTS[1]).stdout.split())


def test_without_an_index_or_a_bank_each_command_names_the_way(tocsin):
    source = posts(*FALSE_CLAIMS[:1] * 3)
    tocsin("replay", source, "--out", "run")
    assert ["`tocsin index add`" in alert["reasons"][-1] for alert in read_lines(Path("run/alerts.jsonl"))] == [True]
    assert "`tocsin index add`" in tocsin("verify", source, expect=1).stderr
    assert "`tocsin claims add`" in tocsin("claims", "match", source, expect=1).stderr
    assert (tocsin("claims", "list").stdout, Path("home").exists()) == ("", False)


def test_a_replay_writes_its_alerts_while_the_search_server_is_down(tocsin, monkeypatch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        monkeypatch.setenv("TOCSIN_ELASTICSEARCH", f"http://me:s3cret@127.0.0.1:{not_listening.getsockname()[1]}")
        done = tocsin("replay", posts(*FALSE_CLAIMS[:1] * 3), "--out", "run", "--json")
    summary = json.loads(done.stdout)
    assert (summary["alerts"], summary["alerts_without_evidence"]) == (1, 1)
    assert ("cannot reach" in done.stderr, "s3cret" in done.stderr + done.stdout) == (True, False)


@pytest.mark.usefixtures("indexed")
def test_verify_answers_each_post_and_a_bad_dump_changes_nothing(tocsin):
    Path("bad.jsonl").write_text('{"title": "Golden Gate Bridge", "text": "It fell down."}\n{"title": "Cut')
    (complaint,) = tocsin("index", "add", "bad.jsonl", "--rebuild", expect=1).stderr.splitlines()
    assert "bad.jsonl: line 2" in complaint
    source = posts(BRIDGE["claim"], "")
    source.write_text(f"{source.read_text()}not JSON\n")
    done = tocsin("verify", source, "--json")
    assert [(line["id"], line["verdict"]) for line in printed(done)] == [("0", "refuted"), ("1", "not_enough_evidence")]
    assert "skipped posts.jsonl line 3" in done.stderr
    assert "never collapsed" in " ".join(tocsin("verify", source).stdout.split())


@pytest.mark.usefixtures("banked")
def test_claims_are_added_listed_matched_and_removed_all_or_none(tocsin):
    def listed():
        return {line["claim_id"]: line["rating"] for line in printed(tocsin("claims", "list", "--json"))}

    more = write_lines(
        Path("more.jsonl"), [BRIDGE | {"rating": "Mixture"}, {"id": "b", "claim": "Otters can fly."}, {"id": "c"}]
    )
    assert "more.jsonl line 3: it has no claim" in tocsin("claims", "add", more, expect=1).stderr
    assert "no claim 'c'" in tocsin("claims", "remove", "bridge", "c", expect=1).stderr
    assert listed() == {"bridge": "false"}
    assert "1 new, 1 replaced" in tocsin("claims", "add", more, "--skip-bad", "--rating", "false").stdout
    assert listed() == {"b": "false", "bridge": "mixed"}
    (line,) = printed(tocsin("claims", "match", posts(BRIDGE_POSTS[0]), "--json"))
    assert [(own["claim_id"], own["confident"]) for own in line["matches"]] == [("bridge", True), ("b", False)]
    tocsin("claims", "remove", "bridge")
    assert listed() == {"b": "false"}
