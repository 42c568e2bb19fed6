"""Starts `tocsin` as a user would, and watches its memory."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

TOCSIN = Path(sys.executable).with_name("tocsin")


def start(*arguments: object) -> subprocess.Popen[bytes]:
    return subprocess.Popen([TOCSIN, *map(str, arguments)], stdout=subprocess.DEVNULL)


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
