"""Faults that tests put into a worker and its processes through PYTHONPATH. Tocsin has no hooks for them."""

import os
import signal
import time
from pathlib import Path

FAULT = os.environ["FAULT"]


def before(owner, name, action):
    original = getattr(owner, name)

    def patched(self, *arguments):
        action(*arguments)
        return original(self, *arguments)

    setattr(owner, name, patched)


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def poison(posts, _):
    words = {word for post in posts for word in post.text.words} if not Path("cured").exists() else set()
    if "raises" in words:
        raise FloatingPointError("the model failed")
    if "crashes" in words:
        die()
    if "hangs" in words:
        time.sleep(3600)


if FAULT == "poison":
    from detectors.detector import Detector

    before(Detector, "judge", poison)
elif FAULT in ("die before publishing alerts", "die after publishing alerts"):
    from stream.store.database import Store

    unpublished = Store.unpublished_alerts

    def dying(store):
        for events in unpublished(store):
            if "after" in FAULT:
                yield events
            die()

    Store.unpublished_alerts = dying
elif FAULT == "rank hangs":
    from stream.stages.rank import Rank

    before(Rank, "__call__", lambda _: time.sleep(3600))
elif FAULT == "agent stops reading":
    import asyncio

    from stream.drivers.kafka.agent import Agent

    Agent._step = lambda *_: asyncio.sleep(3600)
