"""A replay's store: the usual tables, the posts' labels, and a checkpoint that is saved with every change."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError
from sqlalchemy import Column, Connection, Integer, MetaData, Table, Text, delete, event, select
from sqlalchemy.exc import OperationalError

from stream.drivers.embedded.summary import Summary
from stream.errors import UnavailableError
from stream.ranking.lists import Shown
from stream.records.internal import Record, Scored
from stream.sources.labelled import spelling
from stream.store.database import Store
from stream.store.ledger import upsert

_LONGEST_LABEL = 100
# No live store has these, so they are made with the replay and not by a migration.
_metadata = MetaData()
_checkpoints = Table("checkpoint", _metadata, Column("id", Integer, primary_key=True), Column("checkpoint", Text))
labels = Table("labels", _metadata, Column("post_id", Text, primary_key=True), Column("label", Text, nullable=False))


class Checkpoint(BaseModel):
    """What a run needs, besides its store, to go on as if it had not stopped."""

    summary: Summary
    file_sizes: dict[str, int] = {}
    shown: Shown | None = None
    evidence_hour: int | None = None
    evidence_rounds: int = 0


class RunStore(Store):
    """Nothing is committed until `save`, so the store is never ahead of its checkpoint."""

    def __init__(self, location: Path) -> None:
        super().__init__(location)
        self._transaction = ExitStack()
        self._unsaved: Connection | None = None
        # A savepoint would otherwise copy every page that it changes to a file.
        event.listen(self.engine, "connect", lambda connection, _: connection.execute("PRAGMA temp_store = MEMORY"))

    def migrate(self) -> None:
        super().migrate()
        with self.connection() as connection:
            _metadata.create_all(connection)

    def keep_labels(self, records: Sequence[Record]) -> None:
        posts = (record for record in records if isinstance(record, Scored) and record.post.label is not None)
        if rows := [{"post_id": own.score.id, "label": _storable(own.post.label)} for own in posts]:
            with self.connection() as connection:
                connection.execute(upsert(labels, "sqlite"), rows)

    def save(self, checkpoint: Checkpoint | None) -> None:
        """None marks the run as finished."""
        with self.connection() as connection:
            if checkpoint:
                row = {"id": 0, "checkpoint": checkpoint.model_dump_json()}
                connection.execute(upsert(_checkpoints, "sqlite"), row)
            else:
                connection.execute(delete(_checkpoints))
        self._ending().close()

    def abandon(self) -> None:
        """Takes back what is not saved."""
        if self._unsaved:
            self._unsaved.rollback()
        self._ending().close()

    def close(self) -> None:
        self.abandon()
        super().close()

    @contextmanager
    def connection(self, *, writing: bool = True) -> Iterator[Connection]:
        """The lock is taken at the first write, so a dashboard can review while evidence is being gathered."""
        if writing and not self._unsaved:
            self._unsaved = self._transaction.enter_context(super().connection())
        if not self._unsaved:
            with super().connection(writing=False) as connection:
                yield connection
            return
        try:
            # A batch that fails is taken back alone, and tried again in halves.
            with self._unsaved.begin_nested():
                yield self._unsaved
        except OperationalError:
            # The whole transaction ends, and says why.
            with self._ending():
                raise

    def _ending(self) -> ExitStack:
        self._unsaved = None
        return self._transaction


def _storable(label: object) -> str:
    return spelling(label)[:_LONGEST_LABEL].encode(errors="replace").decode()


def saved_checkpoint(location: Path) -> Checkpoint | None:
    """That of a run which has not finished."""
    if location.is_file():
        with closing(Store(location)) as store, suppress(UnavailableError, ValidationError):
            with store.connection(writing=False) as connection:
                saved = connection.scalar(select(_checkpoints.c.checkpoint))
            return Checkpoint.model_validate_json(saved) if saved else None
    return None
