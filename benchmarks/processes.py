"""Starts `tocsin` as a user would, and watches its memory."""

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from detectors.arrays import Floats

TOCSIN = Path(sys.executable).with_name("tocsin")


def start(
    *arguments: object, variables: Mapping[str, str] = {}, stdout: int = subprocess.DEVNULL
) -> subprocess.Popen[bytes]:
    return subprocess.Popen([TOCSIN, *map(str, arguments)], stdout=stdout, env={**os.environ, **variables})


def finish(process: subprocess.Popen[bytes]) -> None:
    if process.wait():
        raise subprocess.CalledProcessError(process.returncode, process.args)


def resident_megabytes(process: subprocess.Popen[bytes]) -> list[float]:
    """Of the process and each one that it started."""
    sizes = []
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        sizes += [member.memory_info().rss / 1e6 for member in (parent, *parent.children(recursive=True))]
    return sizes


def processor_seconds(process_id: int) -> Floats:
    """Of the process alone, and with those that it started."""
    parent = psutil.Process(process_id)
    seconds = [sum(member.cpu_times()[:2]) for member in (parent, *parent.children(recursive=True))]
    return np.array([seconds[0], sum(seconds)])


def listener(port: int) -> int:
    """The id of the process that listens on a port of this machine."""
    listening = (own for own in psutil.net_connections() if own.status == psutil.CONN_LISTEN and own.laddr)
    return next(own.pid for own in listening if own.pid and own.laddr and own.laddr.port == port)
