import tracemalloc
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

from stream.errors import SourceError
from stream.ordering import pace
from stream.ordering.timeline import Input, open_timeline
from stream.records.outputs import DeadLetter
from stream.sources.rows import ReadOptions
from tests.ranked import event
from tests.samples import write_lines

START = 10**9


def at(time, name, **fields):
    return {"id": name, "text": name, **fields} | ({} if time is None else {"created_at": START + time})


def timeline_of(*files, **window):
    paths = [write_lines(Path(f"{number}.jsonl"), records) for number, records in enumerate(files)]
    return open_timeline(Input(paths, ReadOptions(), **window), lambda _: None)


def order(*files, **window):
    with timeline_of(*files, **window) as timeline:
        return [_name(record) for record in timeline]


def _name(record):
    if isinstance(record, DeadLetter):
        return "dead"
    return record.id if record.event.kind == "post" else f"{record.event.kind} {record.event.post_id or record.id}"


def decision(post_id, **fields):
    return {"kind": "feedback", "post_id": post_id, "decision": "confirm", **fields}


def test_files_are_merged_by_time_and_ties_keep_their_order():
    first, second = [at(5, "d"), at(1, "b"), at(1, "a")], [at(1, "c"), {"id": "no text"}, at(0, "z")]
    assert order(first, second) == ["dead", "z", "b", "a", "c", "d"]


def test_a_row_without_a_time_follows_the_row_before_it():
    assert order([at(9, "c"), at(None, "d"), at(1, "a"), at(None, "b")]) == list("abcd")


def test_a_reference_to_a_repeated_id_means_the_row_above_it_whatever_their_times():
    rows = [at(9, "a"), at(1, "a"), at(10, "c", kind="comment", post_id="a")]
    assert order(rows) == ["a@0.jsonl:2", "a", "comment a@0.jsonl:2"]


def test_an_edit_happens_when_it_is_made():
    with timeline_of([at(1, "a", text="new", edited_at=START + 9), at(5, "b"), at(1, "a")]) as timeline:
        assert [record.event.text for record in timeline] == ["a", "b", "new"]


def test_a_delete_or_decision_without_a_time_follows_every_row_above_it():
    rows = [at(9, "a"), at(1, "b"), decision("a"), {"kind": "delete", "id": "a"}]
    expected = ["b", "a", "feedback a", "delete a"]
    assert order(rows) == order(rows[:2], rows[2:]) == expected


def test_decisions_without_times_still_precede_the_very_next_post():
    rows = [at(None, "a"), decision("a"), decision("a"), at(None, "b")]
    assert order(rows) == ["a", "feedback a", "feedback a", "b"]


def test_a_decision_is_not_put_off_by_another_file_or_known_before_it_is_made():
    rows = [at(1, "a"), decision("a"), decision("b", created_at=START + 7), at(2, "b")]
    assert order([at(9, "z")], rows) == ["a", "feedback a", "b", "feedback b", "z"]


def test_the_window_has_its_start_and_not_its_end_and_counts_the_rest():
    with timeline_of([at(n, str(n)) for n in range(5)], since=START + 1, until=START + 3) as timeline:
        assert ([record.id for record in timeline], timeline.count, timeline.outside) == (["1", "2"], 2, 3)


def test_a_window_over_rows_without_times_says_why_it_is_empty():
    with pytest.raises(SourceError, match="as events without times do"):
        order([at(None, "a")], since=START)


def test_the_digest_tells_changed_events_from_the_same_ones():
    def digest(*rows):
        with timeline_of(rows) as timeline:
            return timeline.digest

    assert digest(at(1, "a")) == digest(at(1, "a")) != digest(at(1, "a", text="other"))


def test_sorting_holds_little_in_memory(monkeypatch):
    monkeypatch.setattr("stream.ordering.timeline._HELD_BYTES", 1 << 20)
    times = Random(0).sample(range(2000), 2000)
    source = write_lines(Path("in.jsonl"), [at(time, str(time), text="x" * 20_000) for time in times])
    tracemalloc.start()
    try:
        with open_timeline(Input([source], ReadOptions()), lambda _: None) as timeline:
            assert [int(record.id) for record in timeline] == sorted(times)
        assert tracemalloc.get_traced_memory()[1] < source.stat().st_size / 2
    finally:
        tracemalloc.stop()


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0, monotonic=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(pace, "time", clock)
    return clock


def test_records_come_when_due_and_together_when_late_and_no_pause_is_endless(clock):
    records, seen = [event("delete", time, id=str(time)) for time in (0, 0, 10, 20, 30, 50, 10**9)], []
    for portion in pace.Pace(10).portions(records):
        seen.append((clock.now, [record.time for record in portion]))
        clock.now += 2.5 * (len(seen) == 1)
    assert seen == [(100, [0, 0]), (102.5, [10, 20]), (103, [30]), (105, [50]), (165, [10**9])]
    assert list(pace.Pace(None).portions(records)) == [records]
