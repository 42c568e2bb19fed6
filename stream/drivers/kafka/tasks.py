"""The features and detect stages as a scoring process runs them: bytes in, bytes out."""

from collections.abc import Sequence

from stream.drivers import scoring
from stream.drivers.kafka import wire
from stream.drivers.kafka.publisher import LARGEST_VALUE
from stream.drivers.kafka.topics import Stage
from stream.drivers.kafka.wire import Incoming
from stream.records.internal import Record, received_of
from stream.records.outputs import DeadLetter
from stream.settings import Settings

Result = bytes | DeadLetter


def features(settings: Settings, now: float, messages: Sequence[Incoming]) -> list[Result]:
    records = scoring.run_features(settings, [wire.receive(message, now) for message in messages])
    return [_encoded(record, Stage.FEATURES) for record in records]


def detect(settings: Settings, banks: scoring.Banks, lines: Sequence[Incoming]) -> list[Result]:
    records = scoring.run_detect(settings, banks, [wire.decode(line, Stage.DETECT) for line in lines])
    return [_encoded(record, Stage.DETECT) for record in records]


def _encoded(record: Record, stage: Stage) -> Result:
    if isinstance(record, DeadLetter):
        return record
    line = wire.encode(record)
    return line if len(line) <= LARGEST_VALUE else received_of(record).dead_letter(stage, "too large for a message")
