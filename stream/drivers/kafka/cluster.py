"""Creates, inspects and trims a deployment's topics."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from kafka import KafkaAdminClient, OffsetAndMetadata, TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType, OffsetSpec
from kafka.consumer.fetcher import ConsumerRecord
from kafka.errors import CoordinatorLoadInProgressError, CoordinatorNotAvailableError, NoError, NotCoordinatorError
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from stream.drivers.kafka.connection import client_options, explained
from stream.drivers.kafka.topics import (
    DEFAULT_PARTITIONS,
    DEFAULT_RETENTION_DAYS,
    MAX_MESSAGE_BYTES,
    ONE_PARTITION,
    READ_BY,
    Names,
    Stage,
    Topic,
    configuration,
)
from stream.errors import BrokerError
from stream.settings import Settings

REDRIVE_GROUP = "redrive"
_USUAL_REPLICATION = 3

# A new or restarted broker takes a moment to elect and load a group's coordinator.
_with_a_coordinator = retry(
    retry=retry_if_exception_type((CoordinatorNotAvailableError, CoordinatorLoadInProgressError, NotCoordinatorError)),
    wait=wait_fixed(0.25),
    stop=stop_after_delay(15),
    reraise=True,
)


class Position(NamedTuple):
    start: int
    committed: int
    end: int

    @property
    def lag(self) -> int:
        return max(0, self.end - self.committed)


class Cluster:
    def __init__(self, admin: KafkaAdminClient, names: Names) -> None:
        self._admin, self._names = admin, names

    def missing_topics(self) -> list[Topic]:
        present = set(self._admin.list_topics())
        return [topic for topic in Topic if self._names(topic) not in present]

    def require_topics(self) -> None:
        if missing := self.missing_topics():
            remedy = "check the replay's name" if self._names.replay else "run `tocsin topics create`"
            raise BrokerError(f"the topic {self._names(missing[0])} does not exist; {remedy}")

    def check_topics(self) -> None:
        self.require_topics()
        if faults := list(self._faults()):
            raise BrokerError(f"the topics could lose or refuse records; {'; '.join(faults)}")

    def create_topics(
        self,
        partitions: int = DEFAULT_PARTITIONS,
        replication: int | None = None,
        retention_days: float = DEFAULT_RETENTION_DAYS,
    ) -> list[Topic]:
        """Returns those that were missing. The others are left as they are."""
        replication = replication or min(_USUAL_REPLICATION, len(self._admin.describe_cluster()["brokers"]))
        missing = self.missing_topics()
        wanted = {
            self._names(topic): {
                "num_partitions": 1 if topic in ONE_PARTITION else partitions,
                "replication_factor": replication,
                "configs": configuration(topic, retention_days, replication),
            }
            for topic in missing
        }
        if wanted:
            self._admin.create_topics(wanted, wait_for_metadata=True)
        return missing

    def delete_topics(self) -> int:
        if busy := [stage for stage in Stage if self.workers(stage)]:
            raise BrokerError(f"a worker is still running {busy[0]} on {self._names.prefix}; stop it first")
        if present := set(Topic) - set(self.missing_topics()):
            self._admin.delete_topics([self._names(topic) for topic in present])
        self._admin.delete_groups([self._names(group) for group in (*Stage, REDRIVE_GROUP)])
        return len(present)

    def _faults(self) -> Iterator[str]:
        """Ways in which topics made by other means would lose or refuse records."""
        written = [topic for topic in Topic if topic not in READ_BY[Stage.FEATURES]]
        resources = [ConfigResource(ConfigResourceType.TOPIC, self._names(topic)) for topic in written]
        described = self._admin.describe_configs(resources, config_filter="all")["topic"]
        for topic in written:
            actual = {name: entry["value"] for name, entry in described[self._names(topic)].items()}
            wanted = configuration(topic, DEFAULT_RETENTION_DAYS, 1)
            exact = ["cleanup.policy", *(["retention.ms"] if wanted.get("retention.ms") == "-1" else [])]
            wrong = [name for name in exact if set(actual[name].split(",")) != set(wanted[name].split(","))]
            if int(actual["max.message.bytes"]) < MAX_MESSAGE_BYTES:
                wrong.append("max.message.bytes")
            yield from (f"set {name}={wanted[name]} on {self._names(topic)}" for name in wrong)
        for topic in (Topic.SCORED, Topic.STORE):
            if len(self._partitions(topic)) > 1:
                yield f"create {self._names(topic)} again with one partition"

    def _partitions(self, *topics: Topic) -> list[TopicPartition]:
        described = self._admin.describe_topics([self._names(topic) for topic in topics])
        return [
            TopicPartition(topic["name"], partition["partition_index"])
            for topic in described
            for partition in topic["partitions"]
        ]

    def edges(self, *topics: Topic) -> dict[TopicPartition, tuple[int, int]]:
        """Each partition's first offset, and the one after its last."""
        partitions = self._partitions(*topics)
        starts, ends = (
            self._admin.list_partition_offsets(dict.fromkeys(partitions, edge))
            for edge in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
        )
        return {partition: (starts[partition].offset, ends[partition].offset) for partition in partitions}

    @_with_a_coordinator
    def positions(self, group: str, *topics: Topic) -> dict[TopicPartition, Position]:
        """A group that has committed nothing stands at the start."""
        committed = self._admin.list_group_offsets(self._names(group)).get(self._names(group), {})
        return {
            partition: Position(start, max(start, committed[partition].offset if partition in committed else 0), end)
            for partition, (start, end) in self.edges(*topics).items()
        }

    def lag(self, stage: Stage) -> int:
        return sum(position.lag for position in self.positions(stage, *READ_BY[stage]).values())

    @_with_a_coordinator
    def workers(self, stage: Stage) -> int:
        return len(self._admin.describe_groups([self._names(stage)])[self._names(stage)]["members"])

    @_with_a_coordinator
    def commit(self, group: str, last: ConsumerRecord) -> None:
        """For a group without members."""
        offsets = {TopicPartition(last.topic, last.partition): OffsetAndMetadata(last.offset + 1, "", -1)}
        for outcome in self._admin.alter_group_offsets(self._names(group), offsets).values():
            if outcome is not NoError:
                raise outcome()

    def trim(self, before: dict[TopicPartition, int]) -> None:
        if before:
            self._admin.delete_records(before)


@contextmanager
def connect(settings: Settings, names: Names) -> Iterator[Cluster]:
    with explained(settings), closing(KafkaAdminClient(**client_options(settings))) as admin:
        yield Cluster(admin, names)
