"""Sends messages, and returns only when the broker has acknowledged every one."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

from kafka import KafkaProducer
from more_itertools import constrained_batches

from stream.drivers.kafka.connection import TIMEOUT_SECONDS, client_options, explained
from stream.drivers.kafka.topics import INPUT_OF_KIND, MAX_MESSAGE_BYTES, Names, Topic
from stream.records.inputs import Delete, Event, Feedback, Post
from stream.records.outputs import OUTPUTS, AlertEvent, Published, Ranking, Score
from stream.settings import Settings

_BUNDLE_BYTES = 512 << 10
# Room for the key and Kafka's own framing.
LARGEST_VALUE = MAX_MESSAGE_BYTES - (64 << 10)


class Outgoing(NamedTuple):
    topic: Topic
    key: str | None
    value: bytes


def output_message(record: Published) -> Outgoing:
    match record:
        case Score(id=key) | AlertEvent(alert_id=key) | Ranking(list=key):
            return Outgoing(Topic(OUTPUTS[type(record)]), key, record.to_json())
    letter = record.to_json()
    return Outgoing(Topic.DEAD_LETTERS, letter_key(letter), letter)


def letter_key(letter: bytes) -> str:
    return blake2b(letter, digest_size=16).hexdigest()


def input_message(event: Event, content: str) -> Outgoing:
    """Keyed by post, so that a post, its edits and its delete share a partition."""
    key = event.id if isinstance(event, Post) else event.post_id or event.id
    if isinstance(event, Feedback):
        key = event.alert_id or key
    kind = ("comment" if event.post_id else "post") if isinstance(event, Delete) else event.kind
    return Outgoing(INPUT_OF_KIND[kind], key, content.encode())


def bundles(topic: Topic, lines: Iterable[bytes], most_lines: int) -> Iterator[Outgoing]:
    """Many records a message, because a hop through Faust costs as much as scoring a post."""
    for bundle in constrained_batches(lines, _BUNDLE_BYTES, most_lines, strict=False):
        yield Outgoing(topic, None, b"\n".join(bundle))


class Publisher:
    def __init__(self, settings: Settings, names: Names) -> None:
        self._settings, self._names = settings, names
        self._producer: KafkaProducer | None = None

    def publish(self, messages: Sequence[Outgoing]) -> None:
        """After an error any of the messages may or may not have been written."""
        if not messages:
            return
        try:
            with explained(self._settings):
                producer = self._producer = self._producer or self._connect()
                sent = [
                    producer.send(self._names(topic), value, None if key is None else key.encode())
                    for topic, key, value in messages
                ]
                producer.flush(timeout=3 * TIMEOUT_SECONDS)
                for acknowledgement in sent:
                    acknowledgement.get(timeout=TIMEOUT_SECONDS)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            producer.close(timeout=0)

    def _connect(self) -> KafkaProducer:
        return KafkaProducer(
            **client_options(self._settings),
            acks="all",
            enable_idempotence=True,
            allow_auto_create_topics=False,
            max_request_size=MAX_MESSAGE_BYTES,
            batch_size=256 << 10,
            # Every publish ends in a flush, so lingering delays nothing.
            linger_ms=100,
            max_block_ms=TIMEOUT_SECONDS * 1000,
            delivery_timeout_ms=2 * TIMEOUT_SECONDS * 1000,
        )
