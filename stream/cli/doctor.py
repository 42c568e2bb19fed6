"""`tocsin doctor`"""

from collections.abc import Callable
from contextlib import closing

import typer

from detectors.errors import TocsinError
from retrieval.errors import NoIndexError
from retrieval.records import FLAGGING_RATINGS
from stream.cli import flags
from stream.cli.display import error_line, print_rows
from stream.cli.index import describe_index
from stream.drivers.kafka.topics import Names, Stage
from stream.settings import Settings


def doctor(replay: flags.ReplayFlag = None) -> None:
    """Check each configured part, and say what to fix. It changes neither topics nor store."""
    settings = flags.start()
    names = Names.of(settings, replay)
    checks: dict[str, Callable[[Settings, Names], str]] = {
        "Model": _model,
        "Store": _store,
        "Bank": _bank,
        "Index": _index,
        "Kafka": _kafka,
    }
    rows, healthy = [], True
    if settings.brokers:
        checks["Workers"] = _workers
    for part, check in checks.items():
        try:
            rows.append((part, f"ok: {check(settings, names)}"))
        except (TocsinError, OSError) as error:
            rows.append((part, f"FIX: {error_line(error).removeprefix('tocsin: ')}"))
            healthy = False
            if check is _kafka:
                break
    print_rows(rows)
    raise typer.Exit(not healthy)


def _model(settings: Settings, _: Names) -> str:
    from detectors.inference.device import resolve_device
    from stream.knowledge import load_acim, load_examiner
    from stream.stages.detect import load_detector

    detector = load_detector(settings, threads=1)
    others = f"{load_examiner(settings).id} and {load_acim(settings, 1).id}"
    return f"{detector.model.id} on {resolve_device(settings.device)}, threshold {detector.threshold}; {others}"


def _store(settings: Settings, names: Names) -> str:
    from stream.store.database import Store
    from stream.store.engines import live_location

    with closing(Store(live_location(settings, names.prefix))) as store:
        return f"{store.location}{'' if store.identity() else ', which the first worker will create'}"


def _bank(settings: Settings, _: Names) -> str:
    from stream.store.bank import live_bank

    with live_bank(settings) as bank:
        checks = bank.checks()
    flagging = sum(check.rating in FLAGGING_RATINGS for check in checks)
    return f"{len(checks):,} claims, of which {flagging:,} can flag" if checks else "empty; see `tocsin claims add`"


def _index(settings: Settings, _: Names) -> str:
    try:
        return describe_index(settings)
    except NoIndexError:
        return "none, so alerts have no evidence; see `tocsin index add`"


def _kafka(settings: Settings, names: Names) -> str:
    from stream.drivers.kafka.cluster import connect

    if not settings.brokers:
        return "not configured, which `tocsin replay --out` does not need; set TOCSIN_BROKERS to run workers"
    with connect(settings, names) as cluster:
        cluster.check_topics()
    return f"{settings.brokers} has the topics {names.prefix}.*"


def _workers(settings: Settings, names: Names) -> str:
    from stream.drivers.kafka.cluster import connect
    from stream.drivers.kafka.ownership import check_owner
    from stream.store.database import Store
    from stream.store.engines import live_location

    with connect(settings, names) as cluster, closing(Store(live_location(settings, names.prefix))) as store:
        check_owner(settings, names, cluster, store)
        workers = {stage: cluster.workers(stage) for stage in Stage}
        if idle := [stage for stage in Stage if not workers[stage]]:
            raise TocsinError(f"nothing runs {', '.join(idle)}; start `tocsin worker{names.flag}`")
        return ", ".join(f"{stage} {workers[stage]} (lag {cluster.lag(stage):,})" for stage in Stage)
