"""The hourly alert budget. Half is there from the start of each hour of event time, and the rest comes as it passes.

Given out at once, it would go to whichever alerts came first, and defer the latest rather than the least.
"""

from stream.ranking.velocity import HOUR
from stream.store.schema import WriterRow


def room(writer: WriterRow, per_hour: int, time: float) -> int:
    """How many alerts may open now."""
    if time // HOUR > writer.budget_time // HOUR:
        writer.budget_spent = 0
    writer.budget_time = max(writer.budget_time, time)
    at_once = (per_hour + 1) // 2
    accrued = int((per_hour - at_once + 1) * (writer.budget_time % HOUR) / HOUR)
    return max(0, at_once + accrued - writer.budget_spent)
