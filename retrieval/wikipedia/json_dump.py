"""Pages as JSON: CirrusSearch, Wikimedia Enterprise, FEVER, and objects of {title, text}."""

import io
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import ijson
import orjson

from detectors.errors import first_line
from retrieval.errors import InputError
from retrieval.files import first_byte
from retrieval.wikipedia.page import Page, is_english, page_url

# An Enterprise record carries the whole page's HTML too.
_MAX_LINE_BYTES = 64 << 20
_LONGEST_TITLE = 500
_FEVER_ESCAPES = {"LRB": "(", "RRB": ")", "LSB": "[", "RSB": "]", "LCB": "{", "RCB": "}", "COLON": ":"}
_FEVER_ESCAPE = re.compile(f"-({'|'.join(_FEVER_ESCAPES)})-")
_TOKENISER_SPACE = re.compile(r" (?=[,.;:!?%)\]]|''|'s\b|n't\b)|(?<=[(\[$]) |(?<=``) ")


def json_pages(file: io.BufferedReader) -> Iterator[Page | None]:
    for place, record in _array(file) if first_byte(file) == b"[" else _lines(file):
        # CirrusSearch puts an instruction for Elasticsearch before each page.
        if isinstance(record, dict) and record.keys() == {"index"}:
            continue
        try:
            yield _checked(_page({name.strip().lower(): value for name, value in record.items()}))
        except (AttributeError, KeyError, TypeError, RecursionError):
            raise InputError(f'{place} is not a page; the simplest is {{"title": "...", "text": "..."}}') from None


def _lines(file: io.BufferedReader) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(iter(partial(file.readline, _MAX_LINE_BYTES + 1), b""), 1):
        if len(line) > _MAX_LINE_BYTES:
            raise InputError(f"line {number} is longer than {_MAX_LINE_BYTES >> 20} MB")
        try:
            if content := line.decode("utf-8-sig").strip():
                yield f"line {number}", orjson.loads(content)
        except UnicodeDecodeError:
            raise InputError(f"line {number} is not UTF-8 text") from None
        except orjson.JSONDecodeError as error:
            raise InputError(f"line {number} is not one whole JSON object in UTF-8 ({error.msg})") from None


def _array(file: io.BufferedReader) -> Iterator[tuple[str, Any]]:
    try:
        yield from ((f"item {number}", item) for number, item in enumerate(ijson.items(file, "item"), 1))
    except (ijson.JSONError, UnicodeError) as error:
        raise InputError(f"the JSON is cut short or malformed ({first_line(error)})") from None


def _page(record: dict[str, Any]) -> Page | None:
    if "lines" in record and "title" not in record:
        return _fever(record)
    if "name" in record and "title" not in record:
        return _enterprise(record)
    title, url, revised = record["title"], record.get("url"), record.get("revised") or record.get("timestamp")
    if record.get("namespace") or record.get("page_type") == "redirect" or not is_english(record.get("language")):
        return None
    if record.get("wiki") in ("enwiki", "simplewiki"):
        url = page_url(title, f"https://{record['wiki'].removesuffix('wiki')}.wikipedia.org/wiki/")
    # CirrusSearch's `text` has lost its headings and paragraphs, and has the footnotes mixed in.
    wikitext = record.get("source_text")
    return Page(title, wikitext or record["text"], url, revised, is_wikitext=bool(wikitext))


def _checked(page: Page | None) -> Page | None:
    if page and not (
        isinstance(page.text, str)
        and 0 < len(page.title.strip()) <= _LONGEST_TITLE
        and all(isinstance(value, str | None) for value in (page.url, page.revised))
    ):
        raise TypeError
    return page


def _fever(record: dict[str, Any]) -> Page | None:
    def restored(tokens: str) -> str:
        text = _TOKENISER_SPACE.sub("", _FEVER_ESCAPE.sub(lambda escape: _FEVER_ESCAPES[escape[1]], tokens))
        return text.replace("``", '"').replace("''", '"')

    title = restored(record["id"]).replace("_", " ")
    # Three spaces end a paragraph.
    return Page(title, restored(record["text"]).replace("   ", "\n"), page_url(title)) if title else None


def _enterprise(record: dict[str, Any]) -> Page | None:
    language, namespace = (record.get(name, {}).get("identifier") for name in ("in_language", "namespace"))
    if namespace or not is_english(language):
        return None
    wikitext = record.get("article_body", {}).get("wikitext")
    if not wikitext and not record.keys() & {"sections", "abstract", "identifier"}:
        raise KeyError
    text = wikitext or "\n".join(_paragraphs(record.get("sections", []), 2)) or record.get("abstract", "")
    return Page(record["name"], text, record.get("url"), record.get("date_modified"), is_wikitext=bool(wikitext))


def _paragraphs(parts: list[dict[str, Any]], level: int) -> Iterator[str]:
    for part in parts:
        if part.get("type") == "section" and part.get("name") not in (None, "Abstract"):
            yield f"{'=' * level} {part['name']} {'=' * level}"
        elif part.get("type") == "paragraph":
            yield part.get("value", "")
        yield from _paragraphs(part.get("has_parts", []), level + 1)
