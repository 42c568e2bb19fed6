"""Event time: the latest time that the stream bears out."""

from stream.store.schema import WriterRow

# A leap of more than a day is believed only when this many events in a row have made it.
_LEAP_SECONDS, _WITNESSES = 86_400, 3


def advance(writer: WriterRow, time: float) -> None:
    writer.recent_times = [*writer.recent_times[1 - _WITNESSES :], time]
    if len(writer.recent_times) == _WITNESSES:
        writer.clock = now(writer)


def now(writer: WriterRow) -> float:
    """Until the clock is set, the best guess from the first events."""
    believed = min(writer.recent_times, default=0.0)
    if writer.clock is not None:
        believed = max(believed, writer.clock)
    return max([believed, *(time for time in writer.recent_times if time <= believed + _LEAP_SECONDS)])
