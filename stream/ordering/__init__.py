"""Puts the events of files in the order in which they happened, and gives them out at a chosen pace."""
