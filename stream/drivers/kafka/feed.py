"""Puts events on the input topics: from files, or from dead letters."""

from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice

from more_itertools import constrained_batches

from stream.drivers.kafka import wire
from stream.drivers.kafka.bookmark import Bookmark, Sent
from stream.drivers.kafka.cluster import REDRIVE_GROUP, Cluster
from stream.drivers.kafka.letters import is_erased
from stream.drivers.kafka.publisher import Outgoing, Publisher, input_message, output_message
from stream.drivers.kafka.reader import read
from stream.drivers.kafka.topics import Names, Topic
from stream.drivers.signals import uninterrupted
from stream.images.local import with_files_inline
from stream.ordering.pace import Pace
from stream.ordering.progress import Progress
from stream.ordering.timeline import Timeline, characters
from stream.records.inputs import Post
from stream.records.internal import Origin, Received
from stream.records.outputs import DeadLetter
from stream.settings import Settings
from stream.sources.lines import Line

_MESSAGES_A_SEND, _BYTES_A_SEND = 2000, 4 << 20


def send_timeline(
    timeline: Timeline, pace: Pace, publisher: Publisher, bookmark: Bookmark, sent: Sent, progress: Progress
) -> None:
    """Goes on after what is `sent`. After Ctrl-C that account is not `complete`, and counts what the broker has."""
    sent.resumed_after, sent.outside_window = sent.events + sent.dead_letters, timeline.outside
    waiting = islice(timeline, sent.resumed_after, None)
    with suppress(KeyboardInterrupt):
        for records in constrained_batches(waiting, _BYTES_A_SEND, _MESSAGES_A_SEND, characters, strict=False):
            for portion in pace.portions(records):
                messages = (message_of(record, live=sent.replay is None) for record in portion)
                # Images that are put inline make a message far larger than its record.
                for batch in constrained_batches(messages, _BYTES_A_SEND, get_len=_size, strict=False):
                    with uninterrupted():
                        publisher.publish(batch)
                        dead = sum(message.topic is Topic.DEAD_LETTERS for message in batch)
                        sent.events, sent.dead_letters = sent.events + len(batch) - dead, sent.dead_letters + dead
                        bookmark.save(sent)
                    progress.played(sent.events + sent.dead_letters, timeline.count, "Sending")
        sent.complete = True
        bookmark.remove()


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


def message_of(record: Received | DeadLetter, *, live: bool) -> Outgoing:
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
