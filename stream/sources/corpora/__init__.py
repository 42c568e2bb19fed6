"""Reads the research corpora in their published layouts."""
