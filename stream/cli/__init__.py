"""The `tocsin` command. Each command imports its libraries when called, to keep start-up short."""
