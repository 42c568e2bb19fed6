"""A Faust application that only consumes. Each stage has its own, and so its own consumer group."""

from pathlib import Path

import faust
from faust.app import BootStrategy

from stream.drivers.kafka.connection import addresses, tls_context
from stream.settings import Settings

_WEEK_SECONDS = 7 * 86_400


class _ConsumeOnly(BootStrategy):
    # Faust's producer is not idempotent, and its web server has no authentication.
    enable_kafka_producer = False
    enable_web = False


class _App(faust.App):
    BootStrategy = _ConsumeOnly


def new_app(settings: Settings, group: str, queue_size: int, folder: Path) -> faust.App:
    context, password = tls_context(settings), settings.kafka_password
    credentials = password and faust.SASLCredentials(
        username=settings.kafka_username,
        password=password.get_secret_value(),
        mechanism=settings.kafka_sasl_mechanism,
        ssl_context=context,
    )
    return _App(
        group,
        broker=[f"kafka://{address}" for address in addresses(settings)],
        broker_client_id="tocsin",
        broker_credentials=credentials,
        ssl_context=context,
        # A killed worker's partitions move after this long.
        broker_session_timeout=10,
        broker_heartbeat_interval=1,
        broker_request_timeout=30,
        # A stage may wait out a long outage without polling. The watchdog notices one that is stuck.
        broker_max_poll_interval=_WEEK_SECONDS,
        consumer_auto_offset_reset="earliest",
        stream_buffer_maxsize=queue_size,
        stream_wait_empty=False,
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        datadir=folder,
    )
