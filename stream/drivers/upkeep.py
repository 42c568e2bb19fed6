"""What a replay does at its end, and a live stream must do as it goes."""

import time

from stream.records.outputs import Ranking
from stream.settings import Settings
from stream.stages.rank import Rank
from stream.store.database import Store

_SECONDS_FOR_EXPIRY = 0.5


class Upkeep:
    def __init__(self, settings: Settings, store: Store, rank: Rank) -> None:
        self._settings, self._store, self._rank = settings, store, rank
        self._alerts_updated_at = self.ranked_at = time.monotonic()

    def run(self) -> list[Ranking]:
        """Every second or so. Returns the lists that have changed. Safe to repeat."""
        deadline = time.monotonic() + _SECONDS_FOR_EXPIRY
        arrived_before = time.time() - self._settings.retention_seconds
        while self._rank.expire(arrived_before) and time.monotonic() < deadline:
            pass
        if self._store.writer().any_deferred:
            self._rank.release_deferred(idle_seconds=time.monotonic() - self.ranked_at)
        if time.monotonic() - self._alerts_updated_at > self._settings.ranking_interval_seconds:
            self._rank.update_alerts()
            self._store.empty_log()
            self._alerts_updated_at = time.monotonic()
        return self._rank.lists(changed_only=True)
