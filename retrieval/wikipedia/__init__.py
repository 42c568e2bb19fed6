"""Reads Wikipedia's dumps and API into pages."""
