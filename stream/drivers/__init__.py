"""Drivers move records between stages and publish the results."""
