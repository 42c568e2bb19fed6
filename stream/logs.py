"""Structured logs on standard error: readable on a terminal, JSON anywhere else."""

import logging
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


def forward_library_logs(level: str) -> None:
    """Never below warnings, where the Kafka clients print settings and records."""
    for library in map(logging.getLogger, ("aiokafka", "asyncio", "faust", "kafka", "mode")):
        library.setLevel(logging.WARNING if level == "debug" else logging.CRITICAL)
        library.handlers, library.propagate = [_Forwarder()], False


class _Forwarder(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        structlog.get_logger().warning(record.getMessage(), library=record.name)
