"""`tocsin topics`"""

from contextlib import closing
from typing import Annotated

import typer

from stream.cli import flags
from stream.cli.display import print_rows
from stream.drivers.kafka.topics import DEFAULT_PARTITIONS, DEFAULT_RETENTION_DAYS, Names, Topic

app = typer.Typer(no_args_is_help=True, help="Create the Kafka topics, or delete a replay's.")


@app.command()
def create(
    partitions: Annotated[
        int, typer.Option(min=1, help="The most workers that one stage can use.")
    ] = DEFAULT_PARTITIONS,
    replication: Annotated[int | None, typer.Option(min=1, help="Default: 3, or the number of brokers.")] = None,
    retention_days: Annotated[
        float, typer.Option(min=0.001, max=36_500, help="For inputs, scores, alerts and dead letters.")
    ] = DEFAULT_RETENTION_DAYS,
) -> None:
    """Create the topics that are missing. Those that exist are not changed."""
    from stream.drivers.kafka.cluster import connect

    settings = flags.start()
    names = Names.of(settings, None)
    with connect(settings, names) as cluster:
        created = cluster.create_topics(partitions, replication, retention_days)
        print_rows((names(topic), "created" if topic in created else "exists") for topic in Topic)
        cluster.check_topics()


@app.command()
def delete(replay: Annotated[str, typer.Option(metavar="NAME", help="The replay to remove.")]) -> None:
    """Delete a replay's topics and its store. Live topics are never deleted."""
    from stream.drivers.kafka.cluster import connect
    from stream.store.database import Store
    from stream.store.engines import live_location

    settings = flags.start()
    names = Names.of(settings, replay)
    with connect(settings, names) as cluster, closing(Store(live_location(settings, names.prefix))) as store:
        deleted = cluster.delete_topics()
        store.erase()
    print(f"Deleted {deleted} topics of {names.prefix}, and any store at {store.location}")
