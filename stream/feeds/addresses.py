"""Checks a server's address. No message repeats it, since it may hold a password."""

from collections.abc import Collection
from contextlib import suppress
from ipaddress import ip_address

from httpx import URL, InvalidURL

from stream.errors import SettingsError


def parse_address(spelling: str, schemes: Collection[str], example: str) -> URL:
    with suppress(InvalidURL, UnicodeError):
        address = URL(spelling)
        if address.scheme in schemes and address.host and not address.fragment and (address.port or 0) < 1 << 16:
            return address
    raise SettingsError(f"the server's address is not of the form {example}")


def is_private(address: URL) -> bool:
    """Whether a token sent there cannot be read on the way."""
    with suppress(ValueError):
        if address.host == "localhost" or ip_address(address.host).is_loopback:
            return True
    return address.scheme in ("https", "wss")
