"""Fitting, calibrating and packaging a model."""
