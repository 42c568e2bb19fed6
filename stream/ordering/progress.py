"""What a replay tells whoever watches it."""


class Progress:
    """This one shows nothing."""

    def read(self, size: int) -> None:
        """Bytes read since the last call."""

    def played(self, done: int, total: int, note: str) -> None:
        """Records replayed so far."""
