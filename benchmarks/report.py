"""Prints figures as they are measured."""

from collections.abc import Iterator

Figures = Iterator[tuple[str, float]]


def print_figures(figures: Figures) -> None:
    for name, value in figures:
        print(f"{name:60}{value:12,.{0 if isinstance(value, int) or abs(value) >= 100 else 4}f}", flush=True)
