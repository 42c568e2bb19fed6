"""Decodes images within limits, and hashes how they look."""
