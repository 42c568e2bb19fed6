"""`tocsin worker`"""

import os
import sys
from typing import Annotated

import structlog
import typer

from detectors.errors import TocsinError
from stream.cli import flags
from stream.cli.display import error_line
from stream.drivers.kafka.topics import Names, Stage
from stream.errors import SettingsError


def worker(
    stages: Annotated[
        list[str] | None, typer.Option(metavar="STAGE,...", help="Default: all of features, detect, rank and evidence.")
    ] = None,
    replay: flags.ReplayFlag = None,
    new_store: Annotated[
        bool, typer.Option("--new-store", help="Take over topics whose store is lost. Alert revisions start again.")
    ] = False,
    model: flags.ModelFlag = None,
    threshold: flags.ThresholdFlag = None,
    device: flags.DeviceFlag = None,
    workers: flags.WorkersFlag = None,
) -> None:
    """Run stages on Kafka until stopped."""
    from stream.drivers.kafka.worker import run_worker

    settings = flags.start(model=model, threshold=threshold, device=device, workers=workers)
    names, chosen, status = Names.of(settings, replay), _stages(stages), 1
    try:
        run_worker(settings, names, chosen, new_store=new_store)
        status = 0
    except KeyboardInterrupt:
        status = 0
    except (TocsinError, OSError) as error:
        print(error_line(error), file=sys.stderr)
    except Exception:
        structlog.get_logger().exception("the worker failed; its batches will be read again")
    sys.stderr.flush()
    # An ordinary exit would wait for any thread that is stuck.
    os._exit(status)


def _stages(given: list[str] | None) -> set[Stage]:
    try:
        return {Stage(name.strip()) for name in ",".join(given or Stage).split(",")}
    except ValueError:
        raise SettingsError(f"--stages takes any of {', '.join(Stage)}, with commas between") from None
