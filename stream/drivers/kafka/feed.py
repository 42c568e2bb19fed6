"""Puts events on the input topics: from files, or from dead letters."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from more_itertools import constrained_batches

from stream.drivers.kafka import wire
from stream.drivers.kafka.cluster import REDRIVE_GROUP, Cluster
from stream.drivers.kafka.letters import is_erased
from stream.drivers.kafka.publisher import Outgoing, Publisher, input_message, output_message
from stream.drivers.kafka.reader import read
from stream.drivers.kafka.topics import Names, Topic
from stream.drivers.signals import uninterrupted
from stream.images.local import with_files_inline
from stream.records.inputs import Post
from stream.records.internal import Origin, Received
from stream.records.outputs import DeadLetter, Output
from stream.settings import Settings
from stream.sources.files import read_files
from stream.sources.identity import identified
from stream.sources.lines import Line
from stream.sources.rows import ReadOptions

_MESSAGES_A_SEND, _BYTES_A_SEND = 2000, 4 << 20


class Sent(Output):
    replay: str | None
    complete: bool = False
    events: int = 0
    dead_letters: int = 0


def send_files(
    paths: Sequence[Path], options: ReadOptions, settings: Settings, names: Names, on_bytes: Callable[[int], None]
) -> Sent:
    """After Ctrl-C the account is not `complete`, and counts what the broker has."""
    sent = Sent(replay=names.replay)
    records = identified(read_files(paths, options, on_bytes))
    messages = (_message(record, live=names.replay is None) for record in records)
    with closing(Publisher(settings, names)) as publisher:
        try:
            for batch in constrained_batches(messages, _BYTES_A_SEND, _MESSAGES_A_SEND, _size, strict=False):
                with uninterrupted():
                    publisher.publish(batch)
                    dead = sum(message.topic is Topic.DEAD_LETTERS for message in batch)
                    sent.events, sent.dead_letters = sent.events + len(batch) - dead, sent.dead_letters + dead
            sent.complete = True
        except KeyboardInterrupt:
            pass
    return sent


def redrive(settings: Settings, names: Names, cluster: Cluster, *, from_start: bool, dry_run: bool) -> Counter[bool]:
    """Sends the valid events among the dead letters since the last redrive. Counts the letters by whether they were."""
    positions = cluster.positions(REDRIVE_GROUP, Topic.DEAD_LETTERS)
    starts = {part: position.start if from_start else position.committed for part, position in positions.items()}
    # Fixed now, so that a record that fails again is not sent round and round.
    ends = {part: position.end for part, position in positions.items()}
    counts: Counter[bool] = Counter()
    # Until compaction, the letter of a deleted post is still there beside its replacement.
    erased = {
        own.key for batch in read(settings, starts, ends) for own in batch if is_erased(wire.letter_in(own.value))
    }
    with closing(Publisher(settings, names)) as publisher:
        for batch in filter(None, read(settings, starts, ends)):
            letters = [wire.letter_in(message.value) for message in batch if message.key not in erased]
            messages = [letter and _revived(letter) for letter in letters]
            counts.update(message is not None for message in messages)
            if not dry_run:
                with uninterrupted():
                    publisher.publish([message for message in messages if message])
                    cluster.commit(REDRIVE_GROUP, batch[-1])
    return counts


def _message(record: Received | DeadLetter, *, live: bool) -> Outgoing:
    if isinstance(record, DeadLetter):
        return output_message(record)
    if isinstance(record.event, Post):
        record = replace(record, event=with_files_inline(record.event, record.folder))
    # A file's stand-in ids and times would collide with other files' and lie outside the live window.
    if live:
        event = record.event.model_copy(update={"id": record.id}) if record.event.id else record.event
        return input_message(event, event.model_dump_json(exclude_none=True))
    return input_message(record.event.model_copy(update={"id": record.id}), record.settled_json())


def _size(message: Outgoing) -> int:
    return len(message.value)


def _revived(letter: DeadLetter) -> Outgoing | None:
    parsed = wire.parse(Line(letter.line, letter.input, letter.truncated), Origin(letter.source, letter.line))
    return None if isinstance(parsed, DeadLetter) else input_message(parsed.event, letter.input)
