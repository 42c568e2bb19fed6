"""Starts the chosen stages, watches them, and stops them."""

import asyncio
import signal
import tempfile
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from threading import Event

import structlog

from detectors.errors import TocsinError
from detectors.inference.device import Device, resolve_device
from stream.credentials import Webhook
from stream.drivers.kafka import metrics
from stream.drivers.kafka.agent import Agent
from stream.drivers.kafka.cluster import connect
from stream.drivers.kafka.crew import Crew
from stream.drivers.kafka.evidence_handler import EvidenceHandler
from stream.drivers.kafka.handlers import DetectHandler, FeaturesHandler, Handler, RankHandler
from stream.drivers.kafka.health import Pulse
from stream.drivers.kafka.monitor import Monitor
from stream.drivers.kafka.ownership import claim_topics
from stream.drivers.kafka.probes import serve_probes
from stream.drivers.kafka.topics import Names, Stage
from stream.drivers.scoring import GPU_BATCH_RECORDS
from stream.settings import Settings
from stream.store.bank import live_bank
from stream.store.database import Store, open_store
from stream.store.engines import live_location
from stream.webhooks.courier import Courier

log = structlog.get_logger()

# Within the 30 seconds that Kubernetes allows.
_SECONDS_TO_STOP = 20


def run_worker(settings: Settings, names: Names, stages: Collection[Stage], *, new_store: bool) -> None:
    """Returns after SIGINT or SIGTERM. Threads may outlive it, so the caller must end the process."""
    stopping = Event()
    pulses = {stage: Pulse(stage, settings.stall_seconds, stopping) for stage in Stage if stage in stages}
    handlers: list[Handler] = []
    with ExitStack() as stack:
        with connect(settings, names) as cluster:
            cluster.check_topics()
            if set(stages) != {Stage.FEATURES}:
                store = open_store(live_location(settings, names.prefix))
                claim_topics(settings, names, cluster, store, new_store=new_store)
        crews = _crews(settings, stages)
        for crew in dict.fromkeys(crews.values()):
            stack.enter_context(closing(crew)).start()
        for stage, pulse in pulses.items():
            match stage:
                case Stage.FEATURES:
                    handlers.append(FeaturesHandler(settings, names, pulse, crews[stage]))
                case Stage.DETECT:
                    bank = stack.enter_context(live_bank(settings))
                    handlers.append(DetectHandler(settings, names, pulse, crews[stage], bank, Store(store.location)))
                case Stage.RANK:
                    handlers.append(RankHandler(settings, names, pulse, store))
                case Stage.EVIDENCE:
                    # Its own connections, since any statement on the rank stage's counts as that stage's progress.
                    handlers.append(EvidenceHandler(settings, names, pulse, Store(store.location)))
        # The worker that ranks also delivers. A replay never reaches a webhook.
        webhooks = settings.webhooks if Stage.RANK in stages and not names.replay else ()
        duties = [_delivery(Store(store.location), webhook, pulses[Stage.RANK]) for webhook in webhooks]
        for pulse in pulses.values():
            pulse.beat()
        serve_probes(settings, list(pulses.values()))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.callback(stopping.set)
        # Not asyncio.run, which would wait for a stuck thread and cancel Faust's tasks in no order.
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        loop.set_default_executor(ThreadPoolExecutor(16 + len(duties)))
        loop.run_until_complete(_serve(settings, names, handlers, duties, stopping, folder))


def _delivery(store: Store, webhook: Webhook, rank: Pulse) -> Callable[[], None]:
    courier = Courier(store, webhook)
    metrics.WEBHOOK_FAILING.labels(webhook.name).set_function(courier.is_failing)
    return partial(courier.run, lambda: bool(rank.partitions), rank.stopping)


def _crews(settings: Settings, stages: Collection[Stage]) -> dict[Stage, Crew]:
    """The two stages share a process for each core, except that one more process owns a GPU."""
    on_gpu = Stage.DETECT in stages and resolve_device(settings.device) is Device.CUDA
    shared = Crew(
        settings, settings.cores, 2 * settings.batch_records, with_model=Stage.DETECT in stages and not on_gpu
    )
    detecting = Crew(settings, 1, GPU_BATCH_RECORDS, with_model=True) if on_gpu else shared
    return {stage: crew for stage, crew in ((Stage.FEATURES, shared), (Stage.DETECT, detecting)) if stage in stages}


async def _serve(
    settings: Settings,
    names: Names,
    handlers: Sequence[Handler],
    threads: Sequence[Callable[[], None]],
    stopping: Event,
    folder: Path,
) -> None:
    signalled, pulses = asyncio.Event(), [handler.pulse for handler in handlers]
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, signalled.set)
    monitor = Monitor(settings, names, pulses, stopping)
    agents = [
        Agent(settings, names, handler, partial(monitor.holds_back, handler.pulse.stage), folder)
        for handler in handlers
    ]
    duties = [*map(asyncio.to_thread, (monitor.run, *threads)), _watch(pulses), signalled.wait()]
    duties += [duty for agent in agents for duty in (agent.run(), agent.keep_house())]
    log.info("worker started", stages=[pulse.stage for pulse in pulses], topics=names.prefix)
    ended, _ = await asyncio.wait(map(asyncio.ensure_future, duties), return_when=asyncio.FIRST_COMPLETED)
    stopping.set()
    await asyncio.wait([asyncio.create_task(agent.stop()) for agent in agents], timeout=_SECONDS_TO_STOP)
    for duty in ended:
        duty.result()
    log.info("worker stopped")


async def _watch(pulses: Sequence[Pulse]) -> None:
    """The liveness probe fails first. Where nothing acts on it, the worker gives up its partitions by exiting."""
    while True:
        await asyncio.sleep(1)
        for pulse in pulses:
            if pulse.silent_seconds > 2 * pulse.stall_seconds:
                raise TocsinError(f"{pulse.stage} has been stuck for {pulse.silent_seconds:.0f} seconds; restart it")
