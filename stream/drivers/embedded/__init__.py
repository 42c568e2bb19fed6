"""The embedded driver: files in, a folder of results out, with nothing to start."""
