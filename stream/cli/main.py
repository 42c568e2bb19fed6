"""The entry point. It turns each expected failure into one line."""

import io
import signal
import sys

INTERRUPTED = 130


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Results hold any text, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _run() -> None:
    # Worker processes import this module again, and need none of these.
    from detectors.errors import TocsinError
    from stream.cli.app import app
    from stream.cli.display import error_line

    try:
        app()
    except (TocsinError, OSError) as error:
        sys.exit(error_line(error))
