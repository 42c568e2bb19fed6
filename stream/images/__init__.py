"""Finds the images that posts name: inline, in a replayed folder, or on an allowed host."""
