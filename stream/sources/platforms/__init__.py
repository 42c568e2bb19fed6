"""Turns the records of social platforms into events."""
