"""Batched inference for any network that reads token sequences."""
