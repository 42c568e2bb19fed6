"""Gets articles from Wikipedia's Action API, and dumps from their server, as Wikimedia asks clients to."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from typing import Any

import httpx
from more_itertools import chunked
from tenacity import RetryCallState, retry, retry_if_exception_type, stop_after_attempt

from detectors.errors import first_line
from retrieval.errors import InputError
from retrieval.wikipedia.page import Page

_TITLES_A_REQUEST = 50
_LONGEST_WAIT_SECONDS = 120
_QUERY = {
    "action": "query",
    "format": "json",
    "formatversion": "2",
    "maxlag": "5",
    "prop": "revisions|info",
    "rvprop": "content|timestamp",
    "rvslots": "main",
    "inprop": "url",
}


class _BusyError(httpx.TransportError):
    def __init__(self, response: httpx.Response) -> None:
        super().__init__("the server is busy, or limits the rate of requests")
        asked = response.headers.get("Retry-After", "")
        self.seconds = int(asked) if asked.isdecimal() else 5


def _wait(attempt: RetryCallState) -> float:
    error = attempt.outcome and attempt.outcome.exception()
    return min(error.seconds, _LONGEST_WAIT_SECONDS) if isinstance(error, _BusyError) else attempt.attempt_number / 2


_patiently = retry(
    retry=retry_if_exception_type(httpx.TransportError), wait=_wait, stop=stop_after_attempt(5), reraise=True
)


def fetch_pages(api: str, contact: str | None, titles: Sequence[str], categories: Sequence[str]) -> Iterator[Page]:
    """One request at a time. A category gives its own articles, not those of its subcategories."""
    if wrong := [name for name in (*titles, *categories) if "|" in name]:
        raise InputError(f"{wrong[0]!r} is not a title; name each article or category with a flag of its own")
    with _client(api, contact) as client:
        for group in chunked(titles, _TITLES_A_REQUEST):
            yield from _query(client, api, {"titles": "|".join(group), "redirects": "1"})
        for category in categories:
            name = f"Category:{category.removeprefix('Category:')}"
            members = {"generator": "categorymembers", "gcmtitle": name, "gcmnamespace": "0"}
            pages = _query(client, api, members | {"gcmlimit": str(_TITLES_A_REQUEST)})
            if (first := next(pages, None)) is None:
                raise InputError(f"{name} has no articles of its own; check its spelling, or name its subcategories")
            yield first
            yield from pages


def download(url: str, contact: str | None, folder: Path, on_progress: Callable[[int, int | None], None]) -> Path:
    """Goes on from where an earlier call stopped, if the file on the server is still the same."""
    with _client(url, contact) as client:
        name = PurePosixPath(httpx.URL(url).path).name
        path = folder / f"{blake2b(url.encode(), digest_size=4).hexdigest()}-{name}"
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            _download(client, url, path, on_progress)
    return path


@contextmanager
def _client(url: str, contact: str | None) -> Iterator[httpx.Client]:
    agent = f"Tocsin/{version('tocsin')} ({contact or 'misinformation monitor'}) httpx/{httpx.__version__}"
    try:
        with httpx.Client(headers={b"User-Agent": agent.encode()}, timeout=60, follow_redirects=True) as client:
            yield client
    except httpx.HTTPStatusError as error:
        hint = "" if contact or error.response.status_code != httpx.codes.FORBIDDEN else "; set wikipedia_contact"
        raise InputError(
            f"{_shown(url)} answered {error.response.status_code} {error.response.reason_phrase}{hint}"
        ) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(f"cannot get {_shown(url)}: {first_line(error)}") from None


def _shown(url: str) -> str:
    """Without a password or a token."""
    return re.sub(r"(?<=//)[^/]*@|[?#].*", "", url)


def _query(client: httpx.Client, api: str, selection: dict[str, str]) -> Iterator[Page]:
    onward: dict[str, str] | None = {}
    while onward is not None:
        answer = _ask(client, api, _QUERY | selection | onward)
        for page in answer.get("query", {}).get("pages", []):
            if page.get("missing") or page.get("invalid") or page.get("ns"):
                raise InputError(f"Wikipedia has no article called {page['title']!r}")
            # An answer that would be too large lists some pages without their text, which a later one brings.
            for revision in page.get("revisions", []):
                content = revision["slots"]["main"].get("content", "")
                yield Page(page["title"], content, page.get("fullurl"), revision["timestamp"], is_wikitext=True)
        onward = answer.get("continue")


@_patiently
def _ask(client: httpx.Client, api: str, parameters: dict[str, str]) -> dict[str, Any]:
    response = _answered(client.get(api, params=parameters))
    try:
        answer = dict(response.json())
    except (ValueError, TypeError):
        raise InputError(f"{_shown(api)} does not answer as a MediaWiki API does") from None
    if error := answer.get("error"):
        if error.get("code") in ("maxlag", "ratelimited"):
            raise _BusyError(response)
        raise InputError(f"{_shown(api)} refused the request: {error.get('info')}")
    return answer


@_patiently
def _download(client: httpx.Client, url: str, path: Path, on_progress: Callable[[int, int | None], None]) -> None:
    part, validator = path.with_name(f"{path.name}.part"), path.with_name(f"{path.name}.version")
    # The last byte is asked for again, so that the range is never empty.
    start = max(0, part.stat().st_size - 1) if part.exists() and validator.exists() else 0
    resuming = {"Range": f"bytes={start}-", "If-Range": validator.read_text()} if start else {}
    with client.stream("GET", url, headers={"Accept-Encoding": "identity", **resuming}) as response:
        if _answered(response).status_code != httpx.codes.PARTIAL_CONTENT:
            start = 0
        length = response.headers.get("Content-Length")
        with part.open("ab") as file:
            file.truncate(start)
            validator.unlink(missing_ok=True)
            if stamp := response.headers.get("ETag") or response.headers.get("Last-Modified"):
                validator.write_text(stamp)
            for block in response.iter_raw():
                file.write(block)
                on_progress(start + response.num_bytes_downloaded, start + int(length) if length else None)
    part.replace(path)
    validator.unlink(missing_ok=True)


def _answered(response: httpx.Response) -> httpx.Response:
    if response.status_code == httpx.codes.TOO_MANY_REQUESTS or response.is_server_error:
        raise _BusyError(response)
    return response.raise_for_status()
