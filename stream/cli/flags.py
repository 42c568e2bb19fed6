"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from detectors.inference.device import Device
from stream.logs import configure_logs, forward_library_logs
from stream.records.fields import DateOrder
from stream.settings import Settings, load_settings
from stream.sources.columns import EVENTS
from stream.sources.formats import Format
from stream.sources.rows import ReadOptions

Files = Annotated[
    list[Path],
    Argument(
        metavar="FILE...",
        help="Tables, JSON, corpora or platform exports: files, folders, archives, or - for standard input.",
        readable=False,
    ),
]
ModelFlag = Annotated[Path | None, Option("--model", help="A folder written by `tocsin train`.")]
DeviceFlag = Annotated[
    Device | None, Option("--device", help="Where the encoder runs. Default: a GPU if there is one.")
]
ThresholdFlag = Annotated[float | None, Option("--threshold", help="Flag from this probability. Default: the model's.")]
JsonFlag = Annotated[bool, Option("--json", help="Print JSON.")]
MapFlag = Annotated[
    list[str] | None, Option("--map", metavar="FIELD=COLUMN", help="Name a field's column, as in text=body.")
]
FormatFlag = Annotated[
    Format | None,
    Option(
        "--format",
        metavar="FORMAT",
        case_sensitive=False,
        help=f"One of {', '.join(Format)}. Default: recognised from the content.",
    ),
]
EncodingFlag = Annotated[str, Option("--encoding", help="The files' text encoding, such as cp1252 or utf-16.")]
DateOrderFlag = Annotated[DateOrder | None, Option("--date-order", help="How to read a date such as 01/02/2024.")]
WorkersFlag = Annotated[int | None, Option("--workers", help="Processes. Default: one a core.")]
ReplayFlag = Annotated[
    str | None, Option("--replay", metavar="NAME", help="Use this replay's topics and store, not the live ones.")
]
MisinformationFlag = Annotated[
    list[str] | None,
    Option("--misinformation", metavar="LABEL", help="The label that marks misinformation, such as 1."),
]


def start(**flags: Any) -> Settings:
    """Loads the settings and sets up the logs."""
    settings = load_settings(**flags)
    configure_logs(settings.log_level)
    forward_library_logs(settings.log_level)
    return settings


def read_options(
    columns: list[str] | None, encoding: str, date_order: DateOrder | None, format: Format | None = None
) -> ReadOptions:
    return ReadOptions(encoding, date_order, EVENTS.parse_map(columns or []), format)
