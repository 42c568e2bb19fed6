import bz2
import gzip
import io
import json
import lzma
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from retrieval.packing import zstd
from stream.errors import SourceError
from stream.records.fields import DateOrder
from stream.records.inputs import Author, Post
from stream.sources.formats import Format
from stream.sources.identity import identified
from stream.sources.lines import MAX_RECORD_CHARACTERS
from tests.saved import json_lines, parquet, save, table, tarred, workbook, zipped

NAMES = ["id", "text", "created_at", "followers"]
ROWS = [
    ["1500000000000000001", "Kelp cures gout, they say", "2024-03-01T09:00:00", 1200],
    ["1500000000000000002", 'The café is "shut"\ntoday', "2024-03-14T10:00:00", 7],
]
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]
COLUMNS = {name: [record[name] for record in RECORDS] for name in NAMES}
TIMES = list(map(datetime.fromisoformat, COLUMNS["created_at"]))
POSTS = [
    Post(id=own, text=text, created_at=time, author=Author(followers=followers)) for own, text, time, followers in ROWS
]
CSV = table([NAMES, *ROWS])
WORKBOOK = workbook(posts=[NAMES, *([*row[:2], time, row[3]] for row, time in zip(ROWS, TIMES, strict=True))])
PARQUET = parquet(COLUMNS | {"id": list(map(int, COLUMNS["id"])), "created_at": TIMES})
SAVED = {
    "csv": CSV,
    "tsv": table([NAMES, *ROWS], delimiter="\t"),
    "a title in brackets": b"[Draft] posts\n" + CSV,
    "a row of totals": CSV + b"Total,,,1207\n",
    "ids with a point": CSV.replace(b"001,", b"001.0,"),
    "day first": table([NAMES, [*ROWS[0][:2], "1/3/24 9:00", 1200], [*ROWS[1][:2], "14/3/24 10:00", 7]]),
    "month first": table([NAMES, [*ROWS[0][:2], "3/1/24 9:00", 1200], [*ROWS[1][:2], "3/14/24 10:00", 7]]),
    "workbook": WORKBOOK,
    "untidy workbook": workbook(
        notes=[["Collected by us"]], none=[], posts=[["Text"], [], NAMES, ROWS[0], [], ROWS[1]]
    ),
    "parquet": PARQUET,
    "json lines": json_lines(RECORDS),
    "array": json.dumps(RECORDS),
    "indented array": "\ufeff\n" + json.dumps(RECORDS, indent=2),
    "indented objects": "".join(json.dumps(record, indent=1) for record in RECORDS),
    "wrapped": json.dumps({"message": "ok", "data": RECORDS}),
    "wrapped and indented": json.dumps({"count": 2, "toots": RECORDS}, indent=2),
    "pandas columns": json.dumps({name: dict(enumerate(cells)) for name, cells in COLUMNS.items()}),
    "pandas index": json.dumps(dict(enumerate(RECORDS))),
    "pandas split": json.dumps({"columns": NAMES, "index": [0, 1], "data": ROWS}),
    "gzip": gzip.compress(CSV[:30], mtime=0) + gzip.compress(CSV[30:], mtime=0),
    "bzip2": bz2.compress(CSV),
    "xz": lzma.compress(json_lines(RECORDS)),
    "zstd": zstd.compress(json_lines(RECORDS)),
    "zip": zipped({"a/posts.csv": CSV, "__MACOSX/a/._posts.csv": b"\0\5", "README": "text\nof a readme"}),
    "tar": lzma.compress(tarred({"posts.csv.bz2": bz2.compress(CSV)})),
    "zipped workbook": zipped({"posts.xlsx": WORKBOOK}),
    "compressed parquet": lzma.compress(PARQUET),
}
unscoped = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def read(reading):
    def read(content, name="data", **options):
        return reading(save({name: content}) / name, **options)

    return read


@pytest.mark.parametrize("form", SAVED)
def test_every_format_is_known_by_its_content_and_gives_the_same_posts(read, form):
    found = read(SAVED[form])
    assert (found.events, found.letters) == (POSTS, [])
    assert len({item.origin for item in found.parsed}) == len(POSTS)
    assert found.bytes == pytest.approx(Path("data").stat().st_size, abs=2)


class Trickle(io.RawIOBase):
    """A pipe that has a few bytes at a time."""

    def __init__(self, content):
        self._content = io.BytesIO(content)

    def readable(self):
        return True

    def readinto(self, buffer):
        return self._content.readinto(memoryview(buffer)[:3])


@pytest.mark.parametrize("form", ["csv", "xz", "zip", "tar", "workbook", "parquet"])
def test_standard_input_takes_any_format(reading, monkeypatch, form):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Trickle(SAVED[form]))))
    found = reading("-")
    assert found.events == POSTS
    assert found.parsed[0].origin.source.startswith("stdin")


def test_a_format_can_be_named(read):
    assert [post.text for post in read("text\n\n{a, b}\n", format=Format.TEXT).events] == ["text", "{a, b}"]
    assert read("{draft}\n" + CSV.decode(), format=Format.CSV).events == POSTS
    with pytest.raises(SourceError, match="not Parquet"):
        read(CSV, format=Format.PARQUET)


def test_ids_that_a_spreadsheet_rounded_lose_no_post(read):
    for content in (
        workbook(a=[["id", "text"], [1.5e18, "one"], [1.5e18, "two"]]),
        "id;text\n1,5E+18;one\n1,5E+18;two",
    ):
        found = read(content)
        assert len({received.id for received in identified(found.items)}) == 2
        assert found.events[0].id.endswith("5E+18")
        assert [(notice.records, "rounded" in notice.message) for notice in found.notices] == [(2, True)]


def test_json_keeps_a_very_long_id_and_takes_nan_for_missing(read):
    long, lacking = read('{"id": 123456789012345678901234, "text": "a"}\n{"text": "b", "followers": NaN}').events
    assert (long.id, lacking.author) == ("123456789012345678901234", None)


def test_parquet_keeps_nested_values_and_zones(read):
    import pyarrow

    time = pyarrow.array([1709283600_000000_123], pyarrow.timestamp("ns", "Asia/Tokyo"))
    (post,) = read(parquet({"text": ["a"], "date": time, "author": [{"id": 5}], "images": [["a.png"]]})).events
    assert (post.created_at, post.author.id, post.images) == (datetime(2024, 3, 1, 9, tzinfo=UTC), "5", ["a.png"])


def test_sheets_are_told_apart_and_one_without_posts_is_named(read):
    found = read(workbook(may=[["text"], ["a"]], june=[["text"], ["b"]], notes=[["by us"]]), "book.xlsx")
    assert [str(item.origin) for item in found.parsed] == ["book.xlsx[may]:2", "book.xlsx[june]:2"]
    assert [notice.first.source for notice in found.notices] == ["book.xlsx[notes]"]


def test_dates_that_do_not_settle_their_order_ask_for_it(read):
    assert ["--date-order" in own.cause for own in read("text,date\na,01/02/2024\nb,03/03/2024").letters] == [True]
    assert [own.line for own in read("text,date\na,01/02/2024\nb,13/02/2024\nc,02/13/2024").letters] == [2]
    (letter,) = read("text,date\na,01/02/2024\nb,02/13/2024", date_order=DateOrder.DAY_FIRST).letters
    assert "'02/13/2024' is not day-first" in letter.cause


def test_the_limit_is_on_a_record_and_not_on_the_document_around_it(read):
    records = [{"text": "x" * 90_000}] * 12 + [{"text": "a", "more": "x" * MAX_RECORD_CHARACTERS}, 7, {"text": "last"}]
    for content, listed in ((records, 2), ({"posts": records[:-2] + records[-1:]}, 1)):
        found = read(content)
        assert (len(found.events), len(found.letters), found.letters[0].truncated) == (13, listed, True)


def test_a_stray_byte_in_an_array_costs_only_its_record(read):
    found = read(b'[{"text": "caf\xe9"}, {"text": "tea"}]')
    assert ("--encoding" in found.letters[0].cause, found.events[0].text) == (True, "tea")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SAVED["xz"][:-20], "cut short or damaged"),
        (SAVED["zstd"][:-4], "cut short or damaged"),
        (SAVED["zip"][:-30], "cut short or damaged"),
        (tarred({"a.csv": CSV, "b.csv": CSV})[:1100], "cut short or damaged"),
        (PARQUET[:-9], "not Parquet"),
        (b"\xd0\xcf\x11\xe0 and no more", "not a workbook"),
        (workbook(a=[["words"], ["hello"]]), "--map text=COLUMN"),
        (parquet({"words": ["hello"]}), "--map text=COLUMN"),
        (json.dumps(RECORDS)[:-1], "cut short"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_used_is_named_with_the_cause(read, content, message):
    with pytest.raises(SourceError, match=f"cannot read data: .*{message}"):
        read(content)


def records_or_a_clear_error(read, content, **options):
    try:
        return [item.to_json() for item in read(content, **options).letters]
    except SourceError as error:
        message = str(error)
    assert message.startswith("cannot read data: ")
    return None


@settings(unscoped, max_examples=200)
@given(
    st.sampled_from([b"", b"[", b'{"text":', b"text\n", b"PK\3\4", b"PAR1"]),
    st.binary(),
    st.sampled_from([None, *Format]),
)
def test_any_bytes_give_records_or_a_clear_error(read, start, rest, format):
    records_or_a_clear_error(read, start + rest, format=format)


@settings(unscoped, max_examples=400)
@given(st.sampled_from(sorted(SAVED)), st.floats(0, 1), st.integers(0, 8), st.binary(max_size=8))
def test_any_damage_gives_records_or_a_clear_error(read, form, share, lost, put):
    content = SAVED[form] if isinstance(SAVED[form], bytes) else SAVED[form].encode()
    place = int(share * len(content))
    records_or_a_clear_error(read, content[:place] + put + content[place + lost :])


@settings(unscoped, max_examples=20)
@given(st.lists(st.text(max_size=40), max_size=5), st.sampled_from([None, 1]), st.integers(65_400, 65_540))
def test_an_array_reads_the_same_wherever_its_chunks_end(read, texts, indent, padding):
    texts = ["x" * padding, *texts]
    assert [post.text for post in read(json.dumps([{"text": own} for own in texts], indent=indent)).events] == texts
