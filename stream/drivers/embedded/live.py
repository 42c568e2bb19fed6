"""Runs every stage on the live state, for a feed that is followed without Kafka."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from math import ceil
from threading import Event, Thread

import structlog
from filelock import FileLock, Timeout
from more_itertools import consume

from stream.drivers.embedded.batches import batches
from stream.drivers.embedded.pool import ScoringPool
from stream.drivers.gathering import evidence_stage
from stream.drivers.processes import own_processes
from stream.drivers.scoring import Banks
from stream.drivers.upkeep import Upkeep
from stream.errors import SettingsError, UnavailableError
from stream.feeds.trail import follower_file
from stream.knowledge import open_index
from stream.records.internal import Received
from stream.records.outputs import DeadLetter
from stream.settings import Settings
from stream.stages.evidence import EvidenceStage
from stream.stages.isolation import run_isolated
from stream.stages.rank import Rank
from stream.stages.recheck import posts_to_rescore
from stream.store.bank import BankStore
from stream.store.database import Store, open_store
from stream.store.engines import live_location
from stream.webhooks.courier import Courier

_IDLE_SECONDS, _SECONDS_AFTER_AN_OUTAGE = 1, 15
_SMALLEST_SHARE = 16

log = structlog.get_logger()


class Live:
    def __init__(self, settings: Settings, store: Store, pool: ScoringPool) -> None:
        self.store, self._settings, self._pool = store, settings, pool
        self._rank, self._bank = Rank(store, settings), BankStore(store)
        self._upkeep, self._kept_at = Upkeep(settings, store, self._rank), 0.0
        self._recheck: Iterator[list[Received]] | None = None

    def deliver(self, records: Sequence[Received | DeadLetter]) -> None:
        self._process(records)
        if time.monotonic() - self._kept_at >= _IDLE_SECONDS:
            self._rescore_some()
            self.keep_up()

    def keep_up(self) -> None:
        self._upkeep.run()
        # There is no topic to wait for. Webhooks and subscribers keep their own places.
        consume(self.store.unpublished_alerts())
        self._kept_at = time.monotonic()

    def banks(self) -> Banks:
        return Banks(revision := self._bank.revision(), None, revision)

    def _process(self, records: Sequence[Received | DeadLetter]) -> None:
        share = min(max(ceil(len(records) / self._settings.cores), _SMALLEST_SHARE), self._pool.batch_records)
        for scored in self._pool.score(batches(records, share), self.banks, ahead=True):
            letters = [own for own in run_isolated("rank", self._rank, scored) if isinstance(own, DeadLetter)]
            self.store.count_dead_letters(len(letters))
            self._upkeep.ranked_at = time.monotonic()
            for letter in letters:
                log.warning("a message cannot be used", stage=letter.stage, cause=letter.cause)

    def _rescore_some(self) -> None:
        """After a change to the bank. After an error the search starts again."""
        recheck, self._recheck = self._recheck or posts_to_rescore(self.store, self._settings.recheck_posts), None
        if (posts := next(recheck, None)) is not None:
            self._process(posts)
            self._recheck = recheck


@contextmanager
def running_live(settings: Settings) -> Iterator[Live]:
    """Evidence and webhooks have threads of their own, so that neither holds back an alert."""
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(follower_file(settings, "lock"), timeout=0))
        except Timeout:
            raise SettingsError("another `tocsin follow` has the live state; several feeds need --kafka") from None
        store = stack.enter_context(closing(open_store(live_location(settings, settings.topic_prefix))))
        pool = ScoringPool(stack.enter_context(own_processes(settings, settings.cores)), settings, settings.cores)
        live, stopping = Live(settings, store, pool), Event()
        with pool.loading_model(live.banks()):
            duties: list[Callable[[Event], None]] = [
                partial(_gather, evidence_stage(settings, store, open_index(settings))),
                *(partial(Courier(store, webhook).run, lambda: True) for webhook in settings.webhooks),
            ]
        for thread in (Thread(target=duty, args=(stopping,), daemon=True) for duty in duties):
            thread.start()
            stack.callback(thread.join)
        stack.callback(stopping.set)
        yield live
        live.keep_up()
        store.empty_log()


def _gather(evidence: EvidenceStage, stopping: Event) -> None:
    while not stopping.is_set():
        try:
            if not evidence.run_round():
                stopping.wait(_SECONDS_AFTER_AN_OUTAGE if evidence.in_outage else _IDLE_SECONDS)
        except UnavailableError:
            stopping.wait(_IDLE_SECONDS)
        # Nothing would restart this thread.
        except Exception:
            log.exception("gathering evidence failed, and will be tried again")
            stopping.wait(_SECONDS_AFTER_AN_OUTAGE)
