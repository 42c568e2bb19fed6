import bz2
import gzip
import io
import json
import tarfile
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.errors import InputError
from retrieval.index.passages import entries_of
from retrieval.wikipedia.dumps import read_dump
from retrieval.wikipedia.page import Page
from retrieval.wikipedia.wikitext import plain_text

WIKITEXT = """{{Infobox river|length={{convert|9|km}}}}
The '''Wend''' ({{IPA|x}}) is a [[river|small river]] of [[Mercia]].<ref name="a">{{cite|''x''}}</ref><ref name=a/>
[[File:Wend.jpg|thumb|The [[bank]] in the spring]]<!-- not for the readers -->
== Course ==
It runs for {{convert|9|to|12|km|mi}}&nbsp;past [https://example.org the mill].
{| class="wikitable"
| a cell of a table || another
|}
== See also ==
* A list of other rivers
[[Category:Rivers of Mercia]]"""
PASSAGES = [("", "The Wend is a small river of Mercia."), ("Course", "It runs for 9 to 12 km past the mill.")]
WHEN, URL = "2024-05-06T07:08:09Z", "https://en.wikipedia.org/wiki/River_Wend"


def xml_page(title, text, extra="<ns>0</ns>"):
    old = "<revision><timestamp>2001-01-01T00:00:00Z</timestamp><text>An older text of the page.</text></revision>"
    new = f"<revision><timestamp>{WHEN}</timestamp><text>{escape(text)}</text></revision>"
    return f"<page><title>{title}</title>{extra}{old}{new}</page>"


XML = (
    '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en">'
    "<siteinfo><base>https://en.wikipedia.org/wiki/Main_Page</base></siteinfo>"
    + xml_page("River Wend", WIKITEXT)
    + xml_page("Wend", "#REDIRECT [[River Wend]]", '<ns>0</ns><redirect title="River Wend"/>')
    + xml_page("Talk:Wend", "Some talk about the river.", "<ns>1</ns>")
    + xml_page("Wend (disambiguation)", "Wend may refer to a river.\n{{disambiguation}}")
    + "</mediawiki>"
).encode()
CIRRUS = {
    "title": "River Wend",
    "namespace": 0,
    "wiki": "enwiki",
    "source_text": WIKITEXT,
    "text": "",
    "timestamp": WHEN,
}
ENTERPRISE = {"name": "River Wend", "url": URL, "date_modified": WHEN, "in_language": {"identifier": "en"}}
SECTIONS = [
    {"type": "section", "name": name or "Abstract", "has_parts": [{"type": "paragraph", "value": text}]}
    for name, text in PASSAGES
]


def lines(*records):
    return "".join(json.dumps(record) + "\r\n" for record in records).encode()


def tar_gz(content):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("enwiki_0.ndjson")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


FILES = {
    "dump.xml": XML,
    "multistream.bz2": bz2.compress(XML[:300]) + bz2.compress(XML[300:]),
    "cirrus.json.gz": gzip.compress(lines({"index": {"_id": 1}}, CIRRUS, {"index": {}}, CIRRUS | {"namespace": 4})),
    "enterprise.tar.gz": tar_gz(
        lines(ENTERPRISE | {"article_body": {"wikitext": WIKITEXT}}, ENTERPRISE | {"in_language": {"identifier": "de"}})
    ),
    "structured.json": json.dumps([ENTERPRISE | {"sections": SECTIONS}], indent=1).encode(),
    "plain.jsonl": b"\xef\xbb\xbf\n"
    + lines(
        {
            "title": "River Wend",
            "text": "{}\n\n## {}\n{}".format(PASSAGES[0][1], *PASSAGES[1]),
            "url": URL,
            "revised": WHEN,
        }
    ),
}


def passages(name, content=None):
    if content is not None:
        Path(name).write_bytes(content)
    return [entry.passage for page in read_dump(Path(name)) if page for entry in entries_of(page)]


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_passages(name):
    assert passages(name, FILES[name]) == [("River Wend", section, text, URL, WHEN) for section, text in PASSAGES]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("kept", [0.5, 0.97])
def test_a_truncated_file_is_named(name, kept):
    with pytest.raises(InputError, match=f"{name}.*(cut short|not one whole)"):
        passages(name, FILES[name][: int(kept * len(FILES[name]))])


def test_fever_pages_are_put_back_into_prose():
    text = "Wend -LRB- film -RRB- is Ada 's `` best '' work .   It won . "
    with zipfile.ZipFile("wiki-pages.zip", "w") as archive:
        pages = lines({"id": "", "text": "", "lines": ""}, {"id": "Wend_-LRB-film-RRB-", "text": text, "lines": ""})
        archive.writestr("wiki-pages/WIKI-001.JSONL.gz", gzip.compress(pages))
        archive.writestr("__MACOSX/wiki-pages/._wiki-001.jsonl", b"\0\5")
    found = passages("wiki-pages.zip")
    assert [passage.text for passage in found] == ['Wend (film) is Ada\'s "best" work.', "It won."]
    assert (found[0].title, found[0].url) == ("Wend (film)", "https://en.wikipedia.org/wiki/Wend_(film)")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (lines({"title": "A", "text": "Fine."}, {"title": "B"}), "line 2 is not a page"),
        (lines({"title": "A", "text": ["x"]}), "line 1 is not a page"),
        (lines({"title": " ", "text": "x"}), "line 1 is not a page"),
        (b"[3]", "item 1 is not a page"),
        (b'{"title": "caf\xe9", "text": "x"}', "not UTF-8"),
        (lines({"title": "A", "text": "x" * 4_000_001}), "longer than 4,000,000"),
        (b'<?xml version="1.0" encoding="ansi"?><mediawiki/>', "not in UTF-8"),
        (b"<html></html>", "not a MediaWiki export"),
        (XML.replace(b'lang="en"', b'lang="de"'), "must be in English"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_record_is_named(content, complaint):
    with pytest.raises(InputError, match=complaint):
        passages("pages.jsonl", content)


def test_a_page_of_unclosed_markup_is_left_out():
    assert plain_text("Three plain words.\n" + "<b>" * 300) == "Three plain words."
    assert plain_text("Three plain words.\n" + "{{a|[[b|" * 100_000) == ""


@pytest.mark.parametrize(
    ("wikitext", "number"),
    [
        ("10<sup>6</sup>", "10^6"),
        ("{{val|6.02|e=23|u=mol}}", "6.02 × 10^23 mol"),
        ("{{convert|5|ft|6|in|m}}", "5 ft 6 in"),
        ("{{convert|5|km|mi|0}}", "5 km"),
        ("{{formatnum:12000}}", "12000"),
        ("{{frac|2}} or {{frac|3|1|4}}", "1/2 or 3 1/4"),
    ],
)
def test_numbers_keep_their_value(wikitext, number):
    assert plain_text(f"It is {wikitext} in all.") == f"It is {number} in all."


def test_only_a_web_address_is_kept_as_a_link():
    assert entries_of(Page("A", "Some words.", "javascript:alert(1)"))[0].passage.url is None


MARKUP = [
    "{{",
    "}}",
    "[[",
    "]]",
    "<ref>",
    "</ref>",
    "{|",
    "|}",
    "|",
    "'''",
    "==",
    "\n",
    "&#xd800;",
    "three plain words. ",
]


@given(st.lists(st.sampled_from(MARKUP), max_size=30).map("".join))
def test_broken_markup_leaves_no_brackets(wikitext):
    assert not any(mark in plain_text(wikitext).encode() for mark in (b"{{", b"}}", b"[[", b"]]"))


@given(st.lists(st.sampled_from(["Otters swim.", "kelp", "x" * 30, "Dr. Wend left!"]), min_size=1, max_size=400))
def test_passages_are_short_and_lose_no_word(parts):
    texts = [entry.passage.text for entry in entries_of(Page("A", " ".join(parts)))]
    assert " ".join(texts) == " ".join(parts)
    assert max(map(len, texts)) <= 1000


def test_the_published_samples_are_read(corpora):
    titles = {
        path.name[:16]: {passage.title for passage in passages(path)}
        for path in (corpora / "formats" / "wikipedia").iterdir()
        if path.suffix != ".md"
    }
    assert titles["enterprise-artic"] == titles["enterprise-struc"] == {"Squirrel"}
    assert "Anarchism" in titles["enwiki-latest-pa"]
    assert "AccessibleComputing" not in titles["enwiki-latest-pa"]
    assert len(titles["fever-wiki-pages"]) == 542
