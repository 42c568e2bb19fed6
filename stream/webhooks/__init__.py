"""Sends alert events to other systems over HTTP."""
