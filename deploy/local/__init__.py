"""The program behind `deploy/services`."""
