"""`tocsin serve` and `tocsin reviews`"""

import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli import flags
from stream.drivers.embedded.run_folder import STATE_FILE
from stream.drivers.kafka.topics import Names
from stream.errors import SettingsError, SourceError
from stream.settings import Settings

if TYPE_CHECKING:
    from stream.store.engines import Location

DEFAULT_PORT = 8040
Folder = Annotated[Path | None, typer.Argument(metavar="[DIR]", help="A replay's folder. Default: the live state.")]


def serve(
    folder: Folder = None,
    host: Annotated[str, typer.Option(help="Any but a loopback address needs tokens.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 for any free one.")] = DEFAULT_PORT,
    replay: flags.ReplayFlag = None,
) -> None:
    """Serve the dashboard and the HTTP API until stopped."""
    from stream.dashboard.server import address_of, listen, serving
    from stream.dashboard.stages import StageWatch
    from stream.store.database import open_store

    settings = flags.start()
    location, listener = _location(settings, folder, replay), listen(host, port, settings)
    stages = StageWatch(settings, Names.of(settings, replay)) if settings.brokers and not folder else list
    with (
        suppress(KeyboardInterrupt),
        closing(open_store(location, mostly_reading=True)) as store,
        serving(listener, store, settings, stages) as server,
    ):
        print(f"The dashboard is at {address_of(listener)}", flush=True)
        server.join()


def reviews(folder: Folder = None, replay: flags.ReplayFlag = None) -> None:
    """Print the decisions that stand as labelled posts, for `tocsin train` and `evaluate`."""
    from stream.store.database import open_store
    from stream.store.examples import training_lines

    with closing(open_store(_location(flags.start(), folder, replay))) as store:
        sys.stdout.buffer.writelines(training_lines(store))


def _location(settings: Settings, folder: Path | None, replay: str | None) -> "Location":
    from stream.store.database import Store
    from stream.store.engines import live_location

    if folder and replay:
        raise SettingsError("give either a folder or --replay")
    location = folder / STATE_FILE if folder else live_location(settings, Names.of(settings, replay).prefix)
    if folder or replay:
        with closing(Store(location)) as store:
            if store.identity() is None:
                raise SourceError(f"there is no replay in {folder or location}; `tocsin replay` makes one")
    return location
