"""Spells a typed cell as a CSV file would, so that every table is read by the same rules."""

from datetime import date
from math import isnan
from typing import Any

_LARGEST_EXACT_FLOAT = 2**53


def spelt(cell: Any) -> str:
    match cell:
        case str():
            return cell
        case None:
            return ""
        case float() if isnan(cell):
            return ""
        # An id that has been rounded is not given digits that it never had.
        case float() if abs(cell) >= _LARGEST_EXACT_FLOAT:
            return f"{cell:.15G}"
        case float() if cell.is_integer():
            return str(int(cell))
        case date():
            return cell.isoformat()
        case bytes():
            return cell.decode(errors="surrogateescape")
    return str(cell)
