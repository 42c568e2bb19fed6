"""One background server with a folder of its own: its ports, its process and its log."""

import json
import os
import pwd
import secrets
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import psutil

LOOPBACK = "127.0.0.1"
_SECONDS_TO_START, _SECONDS_TO_STOP = 240, 60
# PostgreSQL and Elasticsearch refuse to run as root.
_NOBODY = pwd.getpwnam("nobody") if os.geteuid() == 0 else None


class ServiceError(Exception):
    pass


class Server(ABC):
    stop_signal = 15

    def __init__(self, folder: Path, *, secure: bool = False) -> None:
        self.secure = secure
        self.folder, self._log, self._state_file = folder, folder / "server.log", folder / "state.json"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._state: dict[str, Any] = json.loads(self._state_file.read_text()) if self._state_file.exists() else {}

    @abstractmethod
    def prepare(self) -> Sequence[object]:
        """Installs and configures the server, and returns its command."""

    @abstractmethod
    def answers(self) -> bool: ...

    @abstractmethod
    def settings(self) -> dict[str, str]:
        """The variables that point Tocsin at it."""

    def environment(self) -> dict[str, str]:
        return {}

    def port(self, name: str = "port") -> int:
        """Free when first asked for, and the same after a restart."""
        with socket.create_server((LOOPBACK, 0)) as probe:
            return int(self._remember(name, probe.getsockname()[1]))

    @property
    def password(self) -> str:
        return str(self._remember("password", secrets.token_hex(12)))

    def start(self) -> None:
        if not self._process():
            process = psutil.Process(self._launch(self.prepare()).pid)
            self._state.pop("process", None)
            self._remember("process", [process.pid, process.create_time()])

    def wait(self) -> None:
        deadline = time.monotonic() + _SECONDS_TO_START
        while not self.answers():
            if not self._process() or time.monotonic() > deadline:
                raise self._failure()
            time.sleep(0.2)

    def stop(self) -> None:
        if process := self._process():
            family = [process, *process.children(recursive=True)]
            process.send_signal(self.stop_signal)
            deadline = time.monotonic() + _SECONDS_TO_STOP
            while any(map(_alive, family)) and time.monotonic() < deadline:
                time.sleep(0.1)
            for member in filter(_alive, family):
                member.kill()

    def run(self, *command: object) -> None:
        if self._launch(command).wait():
            raise self._failure()

    def _launch(self, command: Sequence[object]) -> subprocess.Popen[bytes]:
        account: dict[str, Any] = {}
        if _NOBODY:
            account = {"user": _NOBODY.pw_uid, "group": _NOBODY.pw_gid, "extra_groups": []}
            for path in (self.folder, *self.folder.rglob("*")):
                os.chown(path, _NOBODY.pw_uid, _NOBODY.pw_gid, follow_symlinks=False)
        with self._log.open("ab") as log:
            return subprocess.Popen(
                list(map(str, command)),
                cwd=self.folder,
                env={"PATH": os.environ["PATH"], "LC_ALL": "C"} | self.environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **account,
            )

    def _process(self) -> psutil.Process | None:
        """The one that was started here, never another that has inherited its number."""
        if "process" not in self._state:
            return None
        number, created = self._state["process"]
        try:
            process = psutil.Process(number)
            return process if abs(process.create_time() - created) < 2 and _alive(process) else None
        except psutil.NoSuchProcess:
            return None

    def _remember(self, name: str, value: object) -> Any:
        if name not in self._state:
            self._state[name] = value
            self._state_file.write_text(json.dumps(self._state))
        return self._state[name]

    def _failure(self) -> ServiceError:
        ending = self._log.read_text(errors="replace")[-2000:]
        return ServiceError(f"{self.folder.name} did not start; {self._log} ends with:\n{ending}")


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
