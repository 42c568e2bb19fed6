"""Records as they travel: from a message on an input topic, and as lines between stages."""

from typing import Any, NamedTuple

from pydantic import TypeAdapter

from stream.drivers.kafka.topics import INPUT_OF_KIND
from stream.records.internal import Featured, Origin, Received, Scored, received_of
from stream.records.outputs import DeadLetter
from stream.sources.files import Parsed, parse_row
from stream.sources.identity import stated_time
from stream.sources.json_lines import JsonReader
from stream.sources.lines import MAX_RECORD_CHARACTERS, Line
from stream.sources.rows import ReadOptions, Row

# A line starts with its type and version. A change to a type needs a new version, and a reader for the old one.
_TAGS: dict[type, bytes] = {Received: b"received.1", Featured: b"featured.1", Scored: b"scored.1"}
_ADAPTERS: dict[bytes, TypeAdapter[Any]] = {tag: TypeAdapter(kind) for kind, tag in _TAGS.items()}
_KIND_OF_INPUT = {str(topic): kind for kind, topic in INPUT_OF_KIND.items()}
_READER, _OPTIONS = JsonReader({}), ReadOptions()
_TOMBSTONE = 'a tombstone, which has no value; to delete a post, send {"kind": "delete", "id": ...}'


class Incoming(NamedTuple):
    """A message from an input topic, or one line of a message from an internal one."""

    origin: Origin
    value: bytes | None
    timestamp: float

    @property
    def line(self) -> Line:
        # A character takes at most four bytes.
        text = (self.value or b"")[: 4 * MAX_RECORD_CHARACTERS + 4].decode("utf-8-sig", "surrogateescape")
        return Line(self.origin.line, text[:MAX_RECORD_CHARACTERS], len(text) > MAX_RECORD_CHARACTERS)

    def dead_letter(self, stage: str, cause: str) -> DeadLetter:
        return self.origin.dead_letter(self.line.text, stage, cause, truncated=self.line.truncated)


def parse(line: Line, origin: Origin) -> Parsed | DeadLetter:
    """As a line of a file is read, except that the topic gives the default kind."""
    return parse_row(_row(line, origin.source), origin, _OPTIONS)


def letter_in(value: bytes | None) -> DeadLetter | None:
    try:
        return DeadLetter.model_validate_json(value or b"")
    except ValueError:
        return None


def fields_in(letter: DeadLetter) -> dict[str, Any]:
    """Those of its input, valid or not. None if that is not a JSON object."""
    return _row(Line(letter.line, letter.input, letter.truncated), letter.source).fields


def _row(line: Line, source: str) -> Row:
    return _READER.row(line, _KIND_OF_INPUT.get(source.rpartition(":")[0].rpartition(".")[2], "post"))


def receive(incoming: Incoming, now: float) -> Received | DeadLetter:
    """A missing id is the message's place, and a missing or future time is its Kafka timestamp."""
    if incoming.value is None:
        return incoming.dead_letter("read", _TOMBSTONE)
    parsed = parse(incoming.line, incoming.origin)
    if isinstance(parsed, DeadLetter):
        return parsed
    stated, future = stated_time(parsed.event, now)
    fallback = min(incoming.timestamp, now) if incoming.timestamp > 0 else now
    time = fallback if stated is None else stated
    return Received(parsed.event, parsed.event.id or str(parsed.origin), time, parsed.origin, 0, False, future, now)


def encode(record: Received | Featured | Scored) -> bytes:
    tag = _TAGS[type(record)]
    return b"%b %b" % (tag, _ADAPTERS[tag].dump_json(record))


def decode(incoming: Incoming, stage: str) -> Received | Featured | Scored | DeadLetter:
    tag, _, body = (incoming.value or b"").partition(b" ")
    try:
        record: Received | Featured | Scored = _ADAPTERS[tag].validate_json(body)
    except (KeyError, ValueError):
        return incoming.dead_letter(stage, "not a record of this version of Tocsin; only workers write to this topic")
    return record


def dead_letter(incoming: Incoming, stage: str, cause: str) -> DeadLetter:
    """For a line between stages: the event inside it, which can be redriven."""
    record = decode(incoming, stage)
    return record if isinstance(record, DeadLetter) else received_of(record).dead_letter(stage, cause)
