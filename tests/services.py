"""Drives `deploy/services`, as a developer would."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


class Services:
    def __init__(self, instance):
        self._instance, self._settings = instance, {}

    def up(self, *arguments):
        return dict(shlex.split(line)[1].split("=", 1) for line in self._run("up", *arguments).splitlines())

    def down(self, *arguments):
        self._settings.clear()
        self._run("down", *arguments)

    def settings(self, *arguments):
        if arguments not in self._settings:
            self._settings[arguments] = self.up(*arguments)
        return self._settings[arguments]

    def _run(self, *arguments):
        command = [ROOT / "deploy" / "services", *arguments, "--instance", self._instance]
        environment = os.environ | {"SERVICES_PYTHON": sys.executable}
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
