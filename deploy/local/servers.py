"""How each server is configured."""

import hashlib
import secrets
import shutil
import signal
import ssl
import subprocess
from base64 import b64encode
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import httpx
import trustme
from cryptography.hazmat.primitives import serialization
from kafka import KafkaAdminClient
from kafka.errors import KafkaError

from deploy.local import programs
from deploy.local.server import LOOPBACK, Server, ServiceError

_USER = "tocsin"


class Kafka(Server):
    """A plain listener, and one with TLS and SCRAM under a throwaway authority."""

    def prepare(self) -> Sequence[object]:
        java = [programs.java() / "bin" / "java", "-Xmx768m", "-XX:+UseSerialGC", "-cp", programs.kafka() / "*"]
        properties = self.folder / "server.properties"
        if not (self.folder / "data" / "meta.properties").exists():
            issued = _certificate(self.folder / "ca.pem")
            (self.folder / "broker.pem").write_bytes(_pkcs8(issued) + issued.cert_chain_pems[0].bytes())
            properties.write_text("".join(f"{name}={value}\n" for name, value in self._properties().items()))
            account = f"SCRAM-SHA-512=[name={_USER},password={self.password}]"
            options = ["--standalone", "-t", "tocsin-local-cluster-A", "-c", properties, "--add-scram", account]
            self.run(*java, "kafka.tools.StorageTool", "format", *options)
        return [*java, "kafka.Kafka", properties]

    def _properties(self) -> dict[str, object]:
        listeners = ",".join(f"{name}://{LOOPBACK}:{self.port(name)}" for name in ("PLAIN", "SECURE", "CONTROLLER"))
        return {
            "node.id": 1,
            "process.roles": "broker,controller",
            "listeners": listeners,
            "advertised.listeners": listeners,
            "listener.security.protocol.map": "PLAIN:PLAINTEXT,SECURE:SASL_SSL,CONTROLLER:PLAINTEXT",
            "inter.broker.listener.name": "PLAIN",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.bootstrap.servers": f"{LOOPBACK}:{self.port('CONTROLLER')}",
            "sasl.enabled.mechanisms": "SCRAM-SHA-512",
            "listener.name.secure.scram-sha-512.sasl.jaas.config": (
                "org.apache.kafka.common.security.scram.ScramLoginModule required;"
            ),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": "broker.pem",
            "log.dirs": "data",
            "auto.create.topics.enable": "false",
            "group.initial.rebalance.delay.ms": 0,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "log.cleaner.dedupe.buffer.size": 8 << 20,
        }

    def answers(self) -> bool:
        try:
            with closing(
                KafkaAdminClient(bootstrap_servers=self._address("PLAIN"), bootstrap_timeout_ms=1000)
            ) as admin:
                return bool(admin.describe_cluster()["brokers"])
        except KafkaError:
            return False

    def settings(self) -> dict[str, str]:
        if not self.secure:
            return {"TOCSIN_BROKERS": self._address("PLAIN")}
        return {
            "TOCSIN_BROKERS": self._address("SECURE"),
            "TOCSIN_KAFKA_CA_FILE": str(self.folder / "ca.pem"),
            "TOCSIN_KAFKA_USERNAME": _USER,
            "TOCSIN_KAFKA_PASSWORD": self.password,
        }

    def _address(self, listener: str) -> str:
        return f"{LOOPBACK}:{self.port(listener)}"


def _certificate(authority_file: Path) -> trustme.LeafCert:
    authority = trustme.CA()
    authority.cert_pem.write_to_path(authority_file)
    return authority.issue_cert(LOOPBACK, key_type=trustme.KeyType.RSA)


def _pkcs8(issued: trustme.LeafCert) -> bytes:
    """The only form of key that Kafka reads from PEM."""
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


class PostgreSQL(Server):
    # PostgreSQL's fast shutdown, which does not wait for clients to leave.
    stop_signal = signal.SIGINT

    def prepare(self) -> Sequence[object]:
        if not (self.folder / "data").exists():
            (self.folder / "password").write_text(self.password)
            options = ["--username", _USER, "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync"]
            self.run(programs.postgresql() / "initdb", "data", *options)
        return [programs.postgresql() / "postgres", "-D", "data", "-h", LOOPBACK, "-p", self.port(), "-k", ""]

    def answers(self) -> bool:
        command = [str(programs.postgresql() / "pg_isready"), "-q", "-h", LOOPBACK, "-p", str(self.port())]
        return not subprocess.run(command, check=False).returncode

    def settings(self) -> dict[str, str]:
        return {"TOCSIN_DATABASE": f"postgresql://{_USER}:{self.password}@{LOOPBACK}:{self.port()}/postgres"}


class Elasticsearch(Server):
    """It has one HTTP port, so the first start decides whether that asks for TLS and a password."""

    def prepare(self) -> Sequence[object]:
        # The server writes inside its own folder, so each gets a copy.
        home = self.folder / "home"
        if not home.exists():
            shutil.copytree(programs.elasticsearch(), home)
            if self.secure:
                self._add_credentials(home / "config")
        options = {
            "network.host": LOOPBACK,
            "http.port": self.port(),
            "transport.port": self.port("transport"),
            "discovery.type": "single-node",
            "xpack.security.enabled": str(self._authority.exists()).lower(),
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        if self._authority.exists():
            tls = {"enabled": "true", "key": "server.key", "certificate": "server.pem"}
            options |= {f"xpack.security.http.ssl.{name}": value for name, value in tls.items()}
        return ["bash", home / "bin" / "elasticsearch", *(f"-E{name}={value}" for name, value in options.items())]

    def environment(self) -> dict[str, str]:
        return {"ES_JAVA_HOME": str(programs.java()), "ES_JAVA_OPTS": "-Xms512m -Xmx512m"}

    def answers(self) -> bool:
        trust = ssl.create_default_context(cafile=self._authority) if self._authority.exists() else True
        try:
            address = f"{self.settings()['TOCSIN_ELASTICSEARCH']}/_cluster/health"
            return httpx.get(address, verify=trust, trust_env=False).is_success
        except httpx.TransportError:
            return False

    def settings(self) -> dict[str, str]:
        if not self._authority.exists():
            if self.secure:
                raise ServiceError("this Elasticsearch was made without --secure; erase it, or use another --instance")
            return {"TOCSIN_ELASTICSEARCH": f"http://{LOOPBACK}:{self.port()}"}
        return {
            "TOCSIN_ELASTICSEARCH": f"https://{_USER}:{self.password}@{LOOPBACK}:{self.port()}",
            "TOCSIN_ELASTICSEARCH_CA_FILE": str(self._authority),
        }

    @property
    def _authority(self) -> Path:
        return self.folder / "ca.pem"

    def _add_credentials(self, config: Path) -> None:
        issued, salt = _certificate(self._authority), secrets.token_bytes(32)
        (config / "server.key").write_bytes(_pkcs8(issued))
        issued.cert_chain_pems[0].write_to_path(config / "server.pem")
        digest = hashlib.pbkdf2_hmac("sha512", self.password.encode(), salt, 10_000, 32)
        (config / "users").write_text(
            f"{_USER}:{{PBKDF2}}10000${b64encode(salt).decode()}${b64encode(digest).decode()}\n"
        )
        (config / "users_roles").write_text(f"superuser:{_USER}\n")
