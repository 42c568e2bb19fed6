"""A replay's results depend on its records alone."""

import json
from itertools import count
from random import Random
from unittest.mock import Mock

import pytest

from stream.drivers.embedded.batches import batches
from stream.drivers.embedded.run_store import RunStore
from stream.errors import OutputError
from stream.ranking import spread
from stream.stages import isolation
from tests.ranked import HOUR, event, feedback, post, reply, sketch
from tests.replayed import replay
from tests.samples import read_lines

POLICY = {"alert_authors": 2, "alerts_per_hour": 2, "evidence_per_hour": 1, "ranking_size": 3}


def records():
    chance, own = Random(0), []
    for number in range(60):
        time, subject = number * HOUR // 10, chance.choice("abcdefgh")
        wording = chance.choice([None, f"{subject}1", f"{subject}2"])
        own.append(post(f"p{number}", time, wording, chance.randrange(50), signed={"sketch": sketch(**{subject: 1})}))
        earlier = f"p{chance.randrange(number + 1)}"
        kinds = [
            reply(earlier, f"c{number}", "deny", time),
            event("engagement", time, post_id=earlier, likes=number * 3),
            event("delete", time, id=earlier),
            feedback("confirm", time, post_id=earlier),
        ]
        own += chance.choices(kinds, [4, 4, 1, 1])
    return own


def results(folder):
    lines = {path.name: path.read_bytes() for path in folder.glob("*.jsonl")}
    return lines, json.loads((folder / "summary.json").read_text()) | {"seconds": None}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return replay(tmp_path_factory.mktemp("unbroken"), records(), **POLICY)


def dying(at_save):
    """As after kill -9: the files have the last step, and the store has not."""
    saves = count(1)

    class Dying(RunStore):
        def save(self, checkpoint):
            if next(saves) == at_save:
                raise SystemExit
            super().save(checkpoint)

    return Dying


def test_evidence_comes_as_the_hours_pass(unbroken):
    verdicts = [alert["as_of"][:13] for alert in read_lines(unbroken / "alerts.jsonl") if alert["verdict"]]
    assert len(set(verdicts)) > 3


@pytest.mark.parametrize("portion", [1, 7])
def test_the_portions_that_a_speed_makes_change_nothing(tmp_path, unbroken, portion):
    assert results(replay(tmp_path / "run", records(), portion, **POLICY)) == results(unbroken)


@pytest.mark.parametrize("at_save", [4, 5, 7])
def test_a_run_that_is_killed_again_and_again_ends_as_an_unbroken_one(tmp_path, unbroken, at_save):
    for deaths in range(100):
        try:
            assert results(replay(tmp_path / "run", records(), 9, dying(at_save), **POLICY)) == results(unbroken)
            assert deaths > 3
            return
        except SystemExit:
            with (tmp_path / "run" / "scores.jsonl").open("a") as scores:
                scores.write('{"half a li')
    pytest.fail("it made no progress")


def test_a_batch_that_fails_halfway_is_taken_back_without_its_neighbours(tmp_path, monkeypatch):
    def fail(ledger, *_):
        ledger.flush()
        raise ValueError

    monkeypatch.setattr(spread, "count_response", fail)
    monkeypatch.setattr(isolation, "log", Mock())
    replay(tmp_path, [post("a", claim="x"), post("b", claim="x"), post("c", claim="x"), reply("a", "r", "deny")])
    assert [alert["revision"] for alert in read_lines(tmp_path / "alerts.jsonl")] == [1, 2]
    assert [len(read_lines(tmp_path / f"{name}.jsonl")) for name in ("scores", "dead-letters")] == [3, 1]


def test_a_run_whose_files_have_lost_lines_is_not_resumed(tmp_path):
    with pytest.raises(SystemExit):
        replay(tmp_path, records(), 9, dying(4))
    (tmp_path / "scores.jsonl").write_text("")
    with pytest.raises(OutputError, match="has lost lines"):
        replay(tmp_path, records())


def test_a_resumed_run_has_the_batches_of_an_unbroken_one():
    own = [event("delete", id=str(number)) for number in range(10)]
    assert [[record.id for record in batch] for batch in batches(own, 4, skipped=6)] == [["6", "7"], ["8", "9"]]
