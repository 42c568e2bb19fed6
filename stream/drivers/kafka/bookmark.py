"""How far an unfinished replay into Kafka has come."""

from stream.drivers.kafka.topics import Names
from stream.records.outputs import Output
from stream.settings import Settings


class Sent(Output):
    replay: str | None
    complete: bool = False
    events: int = 0
    dead_letters: int = 0
    outside_window: int = 0
    resumed_after: int = 0


class Bookmark:
    """A file and not a row, because a sender needs no access to the workers' store."""

    def __init__(self, settings: Settings, names: Names, events_digest: str) -> None:
        self._path = settings.home.expanduser() / "sending" / f"{names.prefix}.{events_digest}.json"

    def load(self) -> Sent | None:
        try:
            return Sent.model_validate_json(self._path.read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def save(self, sent: Sent) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = self._path.with_suffix(".partial")
        partial.write_bytes(sent.to_json())
        partial.replace(self._path)

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
