"""Cuts pages into passages of a few sentences."""

import re
import unicodedata
from collections.abc import Iterator
from hashlib import blake2b

from retrieval.index.interface import Entry, Passage
from retrieval.sentences import passages_of
from retrieval.terms import terms_of
from retrieval.wikipedia.page import Page
from retrieval.wikipedia.wikitext import plain_text

_HEADING = re.compile(r"(={2,6}|#{1,6}(?= ))([^=]{1,300})=*")
_APPENDICES = {
    *("see also", "references", "notes", "footnotes", "citations", "sources", "bibliography", "further reading"),
    *("external links", "works cited", "notes and references"),
}
_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


def page_key(title: str) -> str:
    return blake2b(_normal(title.replace("_", " ")).encode(), digest_size=12).hexdigest()


def entries_of(page: Page) -> list[Entry]:
    title, url = _normal(page.title), page.url if _WEB_ADDRESS.match(page.url or "") else None
    title_terms = " ".join(terms_of(title))
    return [
        Entry(Passage(title, section, text, url, page.revised), " ".join([title_terms, *terms]), title_terms)
        for section, paragraph in _paragraphs(plain_text(page.text) if page.is_wikitext else page.text)
        for text in passages_of(paragraph)
        if (terms := terms_of(text))
    ]


def _paragraphs(text: str) -> Iterator[tuple[str, str]]:
    section, appendix_level = "", None
    for line in filter(None, map(_normal, text.splitlines())):
        if heading := _HEADING.fullmatch(line):
            section, level = heading[2].strip(), len(heading[1])
            if appendix_level is None or level <= appendix_level:
                appendix_level = level if section.lower() in _APPENDICES else None
        elif appendix_level is None:
            yield section, line


def _normal(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
