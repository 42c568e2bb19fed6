"""Ties a deployment's topics to one store. Workers with two would count apart, and give one event id to two events."""

from contextlib import closing

from stream.drivers.kafka.cluster import Cluster
from stream.drivers.kafka.publisher import Outgoing, Publisher
from stream.drivers.kafka.reader import read
from stream.drivers.kafka.topics import Names, Topic
from stream.errors import BrokerError
from stream.settings import Settings
from stream.store.database import Store


def check_owner(settings: Settings, names: Names, cluster: Cluster, store: Store) -> bool:
    """Whether the topics have a store yet. Raises if it is another. The first message on the `store` topic decides."""
    ((partition, (start, end)),) = cluster.edges(Topic.STORE).items()
    batches = read(settings, {partition: start}, {partition: end})
    claims = [message.value.decode(errors="replace") for batch in batches for message in batch if message.value]
    if claims and claims[0] != store.identity():
        raise BrokerError(
            f"the topics {names.prefix}.* belong to another store than {store.location}; give every worker the same "
            "TOCSIN_DATABASE or, if that store is lost, start one with --new-store"
        )
    return bool(claims)


def claim_topics(settings: Settings, names: Names, cluster: Cluster, store: Store, *, new_store: bool) -> None:
    if new_store:
        cluster.trim({partition: end for partition, (_, end) in cluster.edges(Topic.STORE).items()})
    if not check_owner(settings, names, cluster, store):
        with closing(Publisher(settings, names)) as publisher:
            publisher.publish([Outgoing(Topic.STORE, None, str(store.identity()).encode())])
        # Another worker may have claimed them in the same moment.
        check_owner(settings, names, cluster, store)
