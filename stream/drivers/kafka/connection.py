"""How every Kafka client connects, and what its failures mean."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kafka.errors import KafkaConnectionError, KafkaError, KafkaTimeoutError

from detectors.errors import first_line
from stream.errors import BrokerError, SettingsError, UnavailableError
from stream.settings import Settings

TIMEOUT_SECONDS = 15


def addresses(settings: Settings) -> list[str]:
    if not settings.brokers:
        raise SettingsError("no Kafka brokers are set; give them in TOCSIN_BROKERS, as HOST:PORT")
    return [address.strip() for address in settings.brokers.split(",")]


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    """Any credential turns TLS on, so that a password is never sent in the clear by omission."""
    implied = settings.kafka_username or settings.kafka_ca_file or settings.kafka_certificate_file
    if not (implied if settings.kafka_tls is None else settings.kafka_tls):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.kafka_ca_file)
        if settings.kafka_certificate_file:
            context.load_cert_chain(settings.kafka_certificate_file, settings.kafka_key_file, password="")
    except ssl.SSLError as error:
        raise SettingsError(f"a kafka_*_file setting is not an unencrypted PEM file: {error.reason}") from None
    return context


def client_options(settings: Settings) -> dict[str, Any]:
    """For kafka-python."""
    context = tls_context(settings)
    options = {
        "bootstrap_servers": addresses(settings),
        "client_id": "tocsin",
        "security_protocol": ("SASL_" if settings.kafka_username else "") + ("SSL" if context else "PLAINTEXT"),
        "ssl_context": context,
        "bootstrap_timeout_ms": TIMEOUT_SECONDS * 1000 // 2,
        "request_timeout_ms": TIMEOUT_SECONDS * 1000,
        "reconnect_backoff_max_ms": 2000,
    }
    if settings.kafka_password:
        options |= {
            "sasl_mechanism": settings.kafka_sasl_mechanism,
            "sasl_plain_username": settings.kafka_username,
            "sasl_plain_password": settings.kafka_password.get_secret_value(),
        }
    return options


@contextmanager
def explained(settings: Settings) -> Iterator[None]:
    """Sorts kafka-python's errors into those that may pass and those that will not."""
    try:
        yield
    except KafkaError as error:
        if error.retriable or isinstance(error, KafkaTimeoutError | KafkaConnectionError):
            raise UnavailableError(
                f"cannot reach Kafka at {settings.brokers}; check address, TLS and credentials ({first_line(error)})"
            ) from None
        raise BrokerError(f"Kafka at {settings.brokers} refused: {first_line(error)}") from None
