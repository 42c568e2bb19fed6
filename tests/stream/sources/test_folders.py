import gzip
import os
import tarfile
import tempfile
from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from retrieval import packing
from stream.cli.display import total_bytes
from stream.errors import SourceError
from stream.sources import unpacking
from stream.sources.files import check_files
from stream.sources.rows import ReadOptions
from tests.saved import save, tarred, workbook, zipped

FILES = {
    "b/posts.csv": "text,image\nsecond,pictures/a.png\n",
    "b/pictures/a.png": b"\x89PNG",
    "a/posts.csv": "text\nfirst\n",
    "a/.hidden.csv": "text\nnever\n",
    "settings.json": {"theme": "dark"},
    "stories.csv": "story,count\nx,1\n",
}
PACKERS = pytest.mark.parametrize("pack", [zipped, tarred])


@pytest.fixture
def scratch(monkeypatch, tmp_path):
    """The temporary folder, some levels down, so that a member that escaped would be seen."""
    (folder := tmp_path / "one" / "two" / "three" / "four").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.parametrize("pack", [None, zipped, tarred])
def test_a_folder_and_an_archive_of_it_read_alike(reading, pack):
    save({"in": pack(FILES)}) if pack else save(FILES, "in")
    found = reading("in")
    assert [(str(item.origin), item.event.text) for item in found.parsed] == [
        ("in/a/posts.csv:2", "first"),
        ("in/b/posts.csv:2", "second"),
    ]
    assert Path(found.parsed[1].folder, found.events[1].images).read_bytes() == b"\x89PNG"
    assert {notice.first.source: "--map text=" in notice.message for notice in found.notices} == {
        "in/settings.json": True,
        "in/stories.csv": True,
    }
    assert found.bytes == pytest.approx(total_bytes([Path("in")]), rel=0.01)


def test_an_archive_is_read_in_a_folder_but_not_in_an_archive(reading):
    files = {"inner.zip": zipped({"posts.csv": "text\ninner"}), "posts.csv": "text\nouter"}
    assert [str(item.origin) for item in reading(save(files, "in")).parsed] == [
        "in/inner.zip/posts.csv:2",
        "in/posts.csv:2",
    ]
    found = reading(save({"outer.zip": zipped(files)}) / "outer.zip")
    assert (len(found.events), "inside another" in found.notices[0].message) == (1, True)


def test_a_folder_without_posts_is_refused_with_the_cause():
    os.mkfifo(save({"a.csv": "words\nhello"}, "in") / "pipe")
    with pytest.raises(SourceError, match=r"no file of posts \(a.csv: no text column"):
        check_files([Path("in")], ReadOptions())


def test_a_damaged_file_in_a_folder_is_named_and_not_skipped(reading):
    with pytest.raises(SourceError, match=r"cannot read in: b.gz: it is cut short"):
        reading(save({"a.csv": "text\nfine", "b.gz": gzip.compress(b"text\nlost")[:-3]}, "in"))


def test_an_archive_that_has_changed_is_unpacked_again(reading):
    texts = [reading(save({"in": zipped({"a.csv": f"text\n{own}"})}) / "in").events[0].text for own in ("a", "bcd")]
    assert texts == ["a", "bcd"]


@PACKERS
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(parts=st.lists(st.sampled_from(["..", ".", "", "a", "..\\.."]), max_size=2), absolute=st.booleans())
def test_no_member_is_written_outside_its_folder(reading, scratch, tmp_path, pack, parts, absolute):
    name = "/".join([*([str(scratch)] if absolute else []), *parts, "out.csv"])
    (archive := tmp_path / uuid4().hex).write_bytes(pack({name: "text\nhello"}))
    if ".." in name:
        with pytest.raises(SourceError, match="lies outside it"):
            reading(archive)
    else:
        assert len(reading(archive).events) == 1
    assert all(own.relative_to(scratch).parts[0].startswith("tocsin-") for own in tmp_path.rglob("out.csv"))


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE])
def test_a_link_in_an_archive_leads_nowhere(reading, tmp_path, kind):
    private = save({"posts.csv": "text\nprivate"}, tmp_path / "private")
    links = [("door", kind, str(private)), ("peek.csv", kind, str(private / "posts.csv"))]
    save({"in": tarred({"door/posts.csv": "text\nplanted"}, links)})
    assert [post.text for post in reading("in").events] == ["planted"]
    assert (private / "posts.csv").read_text() == "text\nprivate"


BOMB = b"text\n" + b"a\n" * 2_000_000


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        lambda content: zipped({"a.csv": content}),
        lambda content: zipped({f"{number}.csv": content[:200_000] for number in range(40)}),
        lambda content: gzip.compress(tarred({"a.csv": content})),
        lambda content: zipped({"a.csv.gz": gzip.compress(content)}),
        lambda content: zipped({"xl/workbook.xml": content}),
    ],
    ids=["gzip", "zip", "many members", "tar", "twice compressed", "workbook"],
)
def test_a_bomb_is_refused_before_any_record_and_leaves_nothing(monkeypatch, scratch, pack):
    monkeypatch.setattr(packing, "FREE_BYTES", 1 << 20)
    with pytest.raises(SourceError, match="expands to more than 1 MiB plus 200 times"):
        check_files([save({"in": pack(BOMB)}) / "in"], ReadOptions())
    assert not list(scratch.iterdir())


def test_ordinary_compression_is_within_the_limit(reading, monkeypatch):
    monkeypatch.setattr(packing, "FREE_BYTES", 0)
    rows = [["text"], *([f"The same words, and then {number}"] for number in range(500))]
    save({"a.gz": gzip.compress("\n".join(row[0] for row in rows).encode()), "b": workbook(a=rows)})
    assert len(reading("a.gz", "b").events) == 1000


@PACKERS
def test_an_archive_of_too_many_files_is_refused(reading, monkeypatch, pack):
    monkeypatch.setattr(unpacking, "MOST_MEMBERS", 2)
    with pytest.raises(SourceError, match="more than 2 files"):
        reading(save({"in": pack(dict.fromkeys("abc", ""))}) / "in")


def test_a_member_never_replaces_another(reading):
    with pytest.raises(SourceError, match=r"cannot unpack './a.csv'"):
        reading(save({"in": tarred({"a.csv": "text\none", "./a.csv": "text\ntwo"})}) / "in")
