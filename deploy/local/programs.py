"""Installs the servers on first use: Java and PostgreSQL from conda-forge, the rest from Maven Central."""

import asyncio
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import platformdirs
import rattler
from filelock import FileLock

KAFKA_VERSION, ELASTICSEARCH_VERSION = "4.1.2", "8.19.4"
# Under root the servers run as nobody, who cannot enter root's home.
HOME = Path("/var/cache/tocsin-services") if os.geteuid() == 0 else platformdirs.user_cache_path("tocsin-services")


def java() -> Path:
    return conda("openjdk", "21") / "lib" / "jvm"


def postgresql() -> Path:
    return conda("postgresql", "17") / "bin"


def kafka() -> Path:
    def build(folder: Path) -> None:
        pom = Path(__file__).with_name("kafka.pom.xml")
        shutil.copy(pom, folder / "pom.xml")
        _maven(folder, "copy-dependencies", f"-Dkafka.version={KAFKA_VERSION}", "-DincludeScope=runtime")

    return _installed(f"kafka-{KAFKA_VERSION}", build)


def elasticsearch() -> Path:
    def build(folder: Path) -> None:
        artifact = f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{ELASTICSEARCH_VERSION}:zip"
        _maven(folder, "unpack", f"-Dartifact={artifact}")

    name = f"elasticsearch-{ELASTICSEARCH_VERSION}"
    return _installed(name, build) / name


def conda(package: str, version: str) -> Path:
    async def install(folder: Path) -> None:
        found = await rattler.solve(
            ["conda-forge"], [f"{package} {version}.*"], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(found, folder, show_progress=False)

    return _installed(f"{package}-{version}", lambda folder: asyncio.run(install(folder)))


def _maven(folder: Path, goal: str, *options: str) -> None:
    # The machine's own Maven knows its mirrors and certificates.
    own = shutil.which("mvn")
    command = [own or conda("maven", "3") / "bin" / "mvn", "--batch-mode", "--quiet", "--strict-checksums"]
    command += [f"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:{goal}", f"-DoutputDirectory={folder}"]
    environment = None if own else os.environ | {"JAVA_HOME": str(java())}
    subprocess.run([*command, *options], cwd=folder, env=environment, stdout=sys.stderr, check=True)


def _installed(name: str, build: Callable[[Path], None]) -> Path:
    """Built in place, because conda packages record where they were installed."""
    folder, done = HOME / name, HOME / f"{name}.done"
    HOME.mkdir(parents=True, exist_ok=True)
    with FileLock(HOME / f"{name}.lock"):
        if not done.exists():
            print(f"installing {name} in {HOME}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            done.touch()
    return folder
