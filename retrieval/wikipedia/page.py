"""A page, whichever source it came from."""

from typing import NamedTuple
from urllib.parse import quote

ENGLISH_WIKIPEDIA = "https://en.wikipedia.org/wiki/"
MAX_PAGE_CHARACTERS = 4_000_000


class Page(NamedTuple):
    title: str
    text: str
    """A paragraph a line, under headings such as `== History ==`."""
    url: str | None = None
    revised: str | None = None
    is_wikitext: bool = False


def page_url(title: str, base: str = ENGLISH_WIKIPEDIA) -> str:
    return base + quote(title.replace(" ", "_"), safe="/:(),")


def is_english(language: str | None) -> bool:
    return (language or "en").lower().partition("-")[0] in ("en", "simple")
