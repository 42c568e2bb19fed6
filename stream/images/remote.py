"""Fetches images from the allowed hosts, and no others, within limits of size, time and redirects."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from functools import cache
from ssl import SSLContext
from typing import TypeVar

import httpx

from detectors.images.decoding import MAX_IMAGE_BYTES, BadImageError
from stream.images.local import TOO_LARGE

ResultT = TypeVar("ResultT")

SECONDS_AN_IMAGE, _SECONDS_A_BATCH = 5.0, 20.0
_AT_ONCE, _MOST_REDIRECTS = 16, 3
# A compressed body could expand past the limit.
_HEADERS = {"accept": "image/*", "accept-encoding": "identity", "user-agent": "Tocsin"}


def fetch_all(
    addresses: Sequence[str], hosts: Collection[str], use: Callable[[bytes], ResultT]
) -> list[ResultT | BadImageError]:
    """Each is used as it arrives, so that few are in memory at once."""
    if not (addresses and hosts):
        return [_not_allowed() for _ in addresses]
    origins = {_origin(httpx.URL(host if "://" in host else f"https://{host}")) for host in hosts}
    return asyncio.run(_fetch_all(addresses, origins, use))


async def _fetch_all(
    addresses: Sequence[str], origins: Collection[object], use: Callable[[bytes], ResultT]
) -> list[ResultT | BadImageError]:
    turns, deadline = asyncio.Semaphore(_AT_ONCE), asyncio.get_running_loop().time() + _SECONDS_A_BATCH

    async def one(address: str) -> ResultT | BadImageError:
        try:
            async with asyncio.timeout_at(deadline), turns:
                return use(await asyncio.wait_for(_fetch(client, httpx.URL(address), origins), SECONDS_AN_IMAGE))
        except BadImageError as error:
            return error
        except TimeoutError:
            return BadImageError("it took too long to fetch")
        except (httpx.HTTPError, httpx.InvalidURL, ValueError):
            return BadImageError("it could not be fetched")

    async with httpx.AsyncClient(headers=_HEADERS, timeout=None, verify=_authorities()) as client:
        return await asyncio.gather(*map(one, addresses))


async def _fetch(client: httpx.AsyncClient, url: httpx.URL, origins: Collection[object]) -> bytes:
    for _ in range(_MOST_REDIRECTS + 1):
        if _origin(url) not in origins:
            raise _not_allowed()
        async with client.stream("GET", url) as response:
            if response.next_request:
                url = response.next_request.url
                continue
            if not response.is_success:
                raise BadImageError(f"its host answered {response.status_code}")
            content = bytearray()
            async for part in response.aiter_raw():
                content += part
                if len(content) > MAX_IMAGE_BYTES:
                    raise BadImageError(TOO_LARGE)
            return bytes(content)
    raise BadImageError(f"it was redirected more than {_MOST_REDIRECTS} times")


def _origin(url: httpx.URL) -> object:
    return url.scheme, url.userinfo, url.host, url.port


def _not_allowed() -> BadImageError:
    return BadImageError("its host is not in image_hosts")


@cache
def _authorities() -> SSLContext:
    """Reading them takes longer than scoring a batch."""
    return httpx.create_ssl_context()
