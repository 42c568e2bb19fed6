"""The fact-check bank's rows. Every change gets a new revision, by which workers notice it."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np
from sqlalchemy import select

from detectors.arrays import Floats
from retrieval.records import FactCheck
from stream.settings import Settings
from stream.store.database import Store
from stream.store.engines import live_location
from stream.store.ledger import Ledger
from stream.store.schema import ClaimRow, claims, writer

Banked = tuple[FactCheck, Floats | None]
_STORED_TYPE = np.dtype("<f2")


class BankStore:
    """Reading neither makes nor migrates the store. Writing needs one from `open_store`."""

    def __init__(self, store: Store) -> None:
        self._store, self._exists = store, False

    def revision(self) -> int:
        """Zero until the first claim is added."""
        self._exists = self._exists or self._store.identity() is not None
        if not self._exists:
            return 0
        with self._store.connection(writing=False) as connection:
            return int(connection.execute(select(writer.c.bank_revision)).scalar_one())

    def checks(self) -> list[FactCheck]:
        return [check for check, _ in self.load()]

    def load(self) -> list[Banked]:
        """In order of id, each with its vector if it has one."""
        if not self.revision():
            return []
        with self._store.connection(writing=False) as connection:
            present = select(claims.c.fact_check, claims.c.vector).where(claims.c.fact_check.is_not(None))
            return [
                (FactCheck.model_validate_json(check), vector and np.frombuffer(vector, _STORED_TYPE))
                for check, vector in connection.execute(present.order_by(claims.c.id))
            ]

    def changed_since(self, revision: int) -> set[str]:
        """The ids of claims added, altered or removed."""
        with self._store.connection(writing=False) as connection:
            return set(connection.scalars(select(claims.c.id).where(claims.c.revision > revision)))

    def put(self, checks: Sequence[FactCheck], vectors: Floats) -> None:
        with self._store.transaction() as ledger:
            rows = revise(ledger, [check.claim_id for check in checks])
            for row, check, vector in zip(rows, checks, vectors.astype(_STORED_TYPE), strict=True):
                row.fact_check, row.vector = check.model_dump_json(), vector.tobytes()

    def remove(self, ids: Sequence[str]) -> None:
        with self._store.transaction() as ledger:
            revise(ledger, ids)


def revise(ledger: Ledger, ids: Sequence[str]) -> list[ClaimRow]:
    """Empties these claims under a new revision, for the caller to fill or leave."""
    ledger.claims.preload((claim_id,) for claim_id in ids)
    if rows := [ledger.claims.get(claim_id) for claim_id in ids]:
        ledger.writer.ask_for_recheck(ledger.writer.bank_revision)
        ledger.writer.bank_revision += 1
    for row in rows:
        row.revision, row.fact_check, row.vector = ledger.writer.bank_revision, None, None
    return rows


@contextmanager
def live_bank(settings: Settings) -> Iterator[BankStore]:
    """For reading. Replays use it too."""
    with closing(Store(live_location(settings, settings.topic_prefix))) as store:
        yield BankStore(store)
