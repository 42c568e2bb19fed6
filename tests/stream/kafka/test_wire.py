import json

from hypothesis import given
from hypothesis import strategies as st

from stream.drivers.kafka import wire
from stream.drivers.kafka.publisher import bundles
from stream.drivers.kafka.topics import Topic
from stream.records.internal import Origin, Received
from stream.records.outputs import DeadLetter
from stream.stages.detect import detect
from stream.stages.features import extract_features

NOW = 1_700_000_000.0
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "followers"]), inner),
    max_leaves=3,
)
FIELDS = st.sampled_from(["id", "title", "lang", "label", "images", "author", "created_at", "edited_at", "kind"])


def incoming(value, topic="posts", timestamp=NOW - 5):
    value = json.dumps(value).encode() if isinstance(value, dict) else value
    return wire.Incoming(Origin(f"tocsin.{topic}:2", 7), value, timestamp)


@given(st.text(), st.dictionaries(FIELDS, VALUES, max_size=2))
def test_whatever_is_accepted_crosses_both_internal_topics_unchanged(detector, text, fields):
    received = wire.receive(incoming({"text": text, **fields}), NOW)
    if not isinstance(received, DeadLetter):
        for record in (received, *extract_features([received]), *detect(detector, extract_features([received]))):
            line = wire.encode(record)
            assert (b"\n" in line, wire.decode(incoming(line), "rank")) == (False, record)


@given(st.none() | st.binary())
def test_any_bytes_give_a_dead_letter_that_can_be_published(value):
    for letter in (wire.receive(incoming(value), NOW), wire.decode(incoming(value), "detect")):
        assert json.loads(letter.to_json())["line"] == 7


def test_a_missing_id_time_and_kind_come_from_the_message():
    received = wire.receive(incoming({"post_id": "p", "text": "hm"}, topic="comments"), NOW)
    assert (received.id, received.time, received.event.kind) == ("tocsin.comments:2:7", NOW - 5, "comment")


def test_neither_a_stated_time_nor_a_kafka_timestamp_can_lie_ahead():
    message = incoming({"text": "a", "created_at": NOW + 3600}, timestamp=NOW + 600)
    assert wire.receive(message, NOW).time == NOW


def test_a_dead_letter_keeps_its_id_and_time_for_a_redrive():
    first = wire.receive(incoming({"text": "a"}), NOW)
    letter = wire.dead_letter(incoming(wire.encode(first)), "detect", "failed")
    again = wire.receive(wire.Incoming(Origin("tocsin.posts:0", 99), letter.input.encode(), NOW + 9), NOW + 9)
    assert isinstance(again, Received)
    assert (again.id, again.time) == (first.id, first.time)


def test_bundles_close_by_count_and_by_size():
    lines = [b"a"] * 5 + [b"b" * 600_000] * 2
    assert [len(message.value.split(b"\n")) for message in bundles(Topic.SCORED, lines, 3)] == [3, 2, 1, 1]
