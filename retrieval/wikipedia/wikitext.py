"""Wikitext as plain prose under its headings."""

import re

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, Heading, HTMLEntity, Node, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

_NOT_AN_ARTICLE = re.compile(r"\A\s*#redirect|\{\{\s*(?:disambig(?:uation)?|dab|hndis|geodis)\s*[|}]", re.IGNORECASE)
# Footnotes are most of a page's markup, so they go before the slow parser sees them.
_FOOTNOTE = re.compile(r"<ref\b[^<>]*/>|<ref\b[^<>]*>[^<]*</ref>")
_NOT_PROSE = {
    *("ref", "references", "table", "gallery", "imagemap", "timeline", "graph", "score", "math", "chem"),
    *("syntaxhighlight", "source", "pre", "script", "style", "templatestyles", "includeonly", "mapframe"),
}
_NOT_A_LINK_IN_TEXT = re.compile(r"\s*(?:file|image|category)\s*:", re.IGNORECASE)
_LANGUAGE_LINK = re.compile(r"[a-z][a-z-]{1,11}:")
_NUMBERS = ("convert", "cvt", "val", "frac", "sfrac")
# Templates that stand for words of a sentence: which of their values to keep, or their fixed text.
_KEPT_VALUES = {
    **dict.fromkeys(("nowrap", "nobr", "small", "em", "abbr", "ill", "sic", "math", "mvar"), slice(1)),
    **dict.fromkeys(("lang", "transl", "transliteration"), slice(-1, None)),
}
_FIXED_TEXT = {"nbsp": " ", "snd": " \u2013 ", "ndash": "\u2013", "mdash": "\u2014", "'": "'", "'s": "'s", "co2": "CO2"}
_PREFIXES = {"as of": "As of ", "circa": "c. ", "c.": "c. ", "us$": "US$"}
_TAG_PREFIXES = {"br": " ", "sup": "^"}
_EMPHASIS_OR_SWITCH = re.compile(r"'{2,}|__[A-Z]+__")
_LEFT_BY_TEMPLATES = re.compile(r" ?\([ ,;]{0,20}\)|(?<=\()[ ,;]+| (?=[,.;] )")
_LEFT_BY_BROKEN_MARKUP = re.compile(r"^[|!{}]|\{\{|\}\}|\[\[|\]\]")
# A heading, or a line with a sentence. Most items of lists are neither.
_PROSE = re.compile(r"^==|\S \S+ \S+[.!?]")
_OPENING = re.compile(r"\{[{|]|\[(?:\[|http|//)|<(?!br|/)[a-z!]", re.IGNORECASE)
_CLOSING = re.compile(r"[}|]\}|\]\]?|</|(?<!br)(?<!br )/>|-->", re.IGNORECASE)
# The parser reads to the end of the page for each one.
_MOST_UNCLOSED = 300


def plain_text(wikitext: str) -> str:
    """Empty for a redirect, a disambiguation page, or one whose markup is broken throughout."""
    wikitext = _FOOTNOTE.sub("", wikitext)
    unclosed = len(_OPENING.findall(wikitext)) - len(_CLOSING.findall(wikitext))
    if unclosed > _MOST_UNCLOSED or _NOT_AN_ARTICLE.search(wikitext):
        return ""
    text = _EMPHASIS_OR_SWITCH.sub("", _text(mwparserfromhell.parse(wikitext, skip_style_tags=True)))
    lines = (_LEFT_BY_TEMPLATES.sub("", " ".join(line.split())) for line in text.split("\n"))
    return "\n".join(line for line in lines if _PROSE.search(line) and not _LEFT_BY_BROKEN_MARKUP.search(line))


def _text(code: Wikicode | None) -> str:
    return "".join(map(_node_text, code.nodes)) if code is not None else ""


def _node_text(node: Node) -> str:
    match node:
        case Text():
            return str(node.value)
        case Wikilink():
            title = str(node.title)
            if _NOT_A_LINK_IN_TEXT.match(title) or (node.text is None and _LANGUAGE_LINK.match(title)):
                return ""
            return _text(node.text) or title.lstrip(":")
        case Template():
            return _template_text(node)
        case Tag():
            name = str(node.tag).lower()
            return "" if name in _NOT_PROSE else _TAG_PREFIXES.get(name, "") + _text(node.contents)
        case Heading():
            return f"\n{'=' * node.level} {_text(node.title).strip()} {'=' * node.level}\n"
        case HTMLEntity():
            # A reference to half of a surrogate pair is no character.
            return str(node.normalize()).encode(errors="ignore").decode()
        case ExternalLink():
            return _text(node.title)
    return ""


def _template_text(template: Template) -> str:
    name = str(template.name).strip().lower()
    if name.startswith("formatnum:"):
        return _text(template.name).partition(":")[2].strip()
    if name not in _NUMBERS and name not in _KEPT_VALUES and name not in _PREFIXES:
        return _FIXED_TEXT.get(name, "")
    values = [_text(parameter.value).strip() for parameter in template.params if not parameter.showkey]
    if name in _PREFIXES:
        return _PREFIXES[name] + "".join(values[:1])
    if name in _KEPT_VALUES:
        return "".join(values[_KEPT_VALUES[name]])
    if name.endswith("frac"):
        return " ".join([*values[:-2], "/".join(["1", *values][-2:])])
    if name == "val":
        named = {str(own.name).strip(): _text(own.value).strip() for own in template.params}
        parts = (*values[:1], "e" in named and f"\u00d7 10^{named['e']}", named.get("u") or named.get("ul"))
        return " ".join(part for part in parts if part)
    # A range or a compound such as feet and inches has a second number, and then a unit.
    return " ".join(values[: 4 if len(values) > 3 and values[2][:1].isdigit() else 2])
