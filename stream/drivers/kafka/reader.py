"""Reads partitions from given offsets, outside any consumer group."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing

from kafka import KafkaConsumer, TopicPartition
from kafka.consumer.fetcher import ConsumerRecord
from kafka.errors import KafkaTimeoutError

from stream.drivers.kafka.connection import TIMEOUT_SECONDS, client_options, explained
from stream.settings import Settings


def read(
    settings: Settings, starts: Mapping[TopicPartition, int], ends: Mapping[TopicPartition, int] | None = None
) -> Iterator[list[ConsumerRecord]]:
    """Batches of messages, each from one partition. Without `ends`, it waits for more for ever."""
    options = {"enable_auto_commit": False, "auto_offset_reset": "earliest", "allow_auto_create_topics": False}
    with explained(settings), closing(KafkaConsumer(**client_options(settings), **options)) as consumer:
        consumer.assign(list(starts))
        for partition, offset in starts.items():
            consumer.seek(partition, offset)
        heard_at = time.monotonic()
        while ends is None or any(consumer.position(partition) < ends[partition] for partition in starts):
            for partition, messages in consumer.poll(timeout_ms=200).items():
                yield [message for message in messages if ends is None or message.offset < ends[partition]]
                heard_at = time.monotonic()
            if ends is not None and time.monotonic() - heard_at > 2 * TIMEOUT_SECONDS:
                raise KafkaTimeoutError("no answer to a fetch")
