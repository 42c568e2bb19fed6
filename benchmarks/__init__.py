"""Measures the installed Tocsin. docs/results.md gives the method and the figures."""
