"""Structured logs on standard error: readable on a terminal, JSON anywhere else."""

import sys

import orjson
import structlog


def configure_logs(level: str) -> None:
    renderer = (
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer(lambda event, default: orjson.dumps(event, default=default).decode())
    )
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", utc=True),
            structlog.processors.format_exc_info,
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        # Looked up at each call, because a progress bar swaps the stream while it is shown.
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )
