"""Fact-checked claims, and matching posts to them."""
