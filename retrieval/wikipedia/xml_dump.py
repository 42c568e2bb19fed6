"""MediaWiki's XML export, as in `pages-articles.xml.bz2`."""

from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, ParseError, iterparse

from retrieval.errors import InputError
from retrieval.wikipedia.page import ENGLISH_WIKIPEDIA, Page, is_english, page_url

_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def xml_pages(file: IO[bytes]) -> Iterator[Page | None]:
    try:
        events = iterparse(file, ("start", "end"))
        _, root = next(events)
        if _name(root) != "mediawiki":
            raise InputError(f"it is XML with the root <{_name(root)[:40]}>, not a MediaWiki export")
        if not is_english(root.get(_LANGUAGE)):
            raise InputError(f"it is in the language {root.get(_LANGUAGE)!r}; evidence must be in English")
        base, text, revised = ENGLISH_WIKIPEDIA, "", ""
        for element in (element for event, element in events if event == "end"):
            match _name(element):
                case "base":
                    # The main page's address.
                    base = (element.text or base).rpartition("/")[0] + "/"
                case "revision":
                    if (timestamp := element.findtext("{*}timestamp", "")) >= revised:
                        text, revised = element.findtext("{*}text", ""), timestamp
                    element.clear()
                case "page":
                    title = element.findtext("{*}title")
                    if not title:
                        raise InputError("a page has no title")
                    is_article = element.findtext("{*}ns", "0") == "0" and element.find("{*}redirect") is None
                    yield Page(title, text, page_url(title, base), revised or None, True) if is_article else None
                    text = revised = ""
                    root.clear()
    except ParseError as error:
        raise InputError(f"the XML is cut short or malformed ({error})") from None
    except (LookupError, ValueError) as error:
        raise InputError(f"the XML is not in UTF-8 ({error})") from None


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]
