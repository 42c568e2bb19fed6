import csv
import io
import json
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stream.errors import SourceError
from stream.records.fields import MAX_TEXT_CHARACTERS, DateOrder
from stream.records.inputs import Author, InvalidEventError, parse_event
from stream.records.outputs import DeadLetter
from stream.sources.files import read_files
from stream.sources.lines import MAX_RECORD_CHARACTERS
from stream.sources.rows import ReadOptions

CLEAN = 'id,text,created_at\n1,"one, two",2024-03-01T09:00:00Z\n2,café,2024-03-01T10:00:00Z\n'


@pytest.fixture
def read(tmp_path):
    def read(content, name="posts.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [
            item if isinstance(item, DeadLetter) else item.event for item in read_files([path], ReadOptions(**options))
        ]

    return read


def outline(items):
    return [(item.line, "dead") if isinstance(item, DeadLetter) else item.text for item in items]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\n\n,,\n"),
        "Posts of March\n\n" + CLEAN,
        "Text\n" + CLEAN,
        CLEAN.replace("id,text,created_at", "ID, Text ,Created At"),
        "sep=;\nid;text;created_at\n1;one, two;2024-03-01 09:00\n2;café;1 March 2024 10:00\n",
        "text\tid\tcreated_at\none, two\t1\t1709283600\ncafé\t2\tFri Mar 01 10:00:00 +0000 2024\n",
        CLEAN.replace("\n2,", "\n\ufeffid,text,created_at\n2,"),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(read, saved):
    assert read(saved) == read(CLEAN)
    assert outline(read(saved)) == ["one, two", "café"]


def test_author_columns_are_recognised_and_later_counts_are_not_passed_on(read):
    (post,) = read('tweet,followers count,user is verified,retweet_count\nhello,"12,500",TRUE,99\n')
    assert post.author == Author(followers=12500, verified=True)
    assert "99" not in post.model_dump_json()


def test_a_marker_for_a_missing_value_does_not_cost_the_post(read):
    lacking, rounded = read("id,text,followers,date\nNA,NA,NA,NaT\n2,hello,1.2E+06,\n")
    assert (lacking.id, lacking.text, lacking.author, lacking.created_at) == ("NA", "NA", None, None)
    assert rounded.author.followers == 1_200_000


def test_a_column_can_be_named_or_switched_off(read):
    (post,) = read("words,date\nhello,whenever\n", columns={"text": "words", "created_at": ""})
    assert (post.text, post.created_at) == ("hello", None)


def test_a_lone_text_column_keeps_its_commas(read):
    assert outline(read('text\none, two\n"three, four"\n')) == ["one, two", "three, four"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n", "--map text=COLUMN"),
        ("text,Text\n1,2\n", "two columns"),
        ('[{"text": "a"},\n{"text": ', "cut short or malformed at line 2"),
        (CLEAN.encode("utf-16"), "--encoding"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(read, content, message):
    with pytest.raises(SourceError, match=message):
        read(content)


def test_another_encoding_is_named_and_then_read(read):
    _, letter = read(CLEAN.encode("cp1252"))
    assert "--encoding" in letter.cause
    assert "caf\\xe9" in letter.input
    assert (
        read(CLEAN.encode("cp1252"), encoding="cp1252")
        == read(CLEAN.encode("utf-16"), encoding="utf-16")
        == read(CLEAN)
    )


def test_an_unclosed_quote_costs_only_its_own_row(read):
    content = 'id,text\n1,"two\nlines"\n2,"unclosed\n3,three\n4,"four"\n5,too,many\n6,"open again\n7,seven\n'
    assert outline(read(content)) == ["two\nlines", (4, "dead"), "three", "four", (7, "dead"), (8, "dead"), "seven"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{not json", "not JSON"),
        ("[1, 2]", "not a JSON object"),
        ('{"id": "a"}', "text: Field required"),
        ('{"text": 5}', "text: Input should be a valid string"),
        ('{"text": "a", "id": 1.38715e18}', "lost digits"),
        ('{"text": "a", "author": {"followers": -1}}', "author.followers"),
        ('{"kind": "story", "text": "a"}', "not one of"),
        ('{"kind": "engagement", "post_id": "a"}', "running totals"),
        ('{"text": "a", "x": ' + "[" * 5000 + "]" * 5000 + "}", "not JSON"),
        (json.dumps({"text": "a" * (MAX_TEXT_CHARACTERS + 1)}), "at most 100000"),
        (json.dumps({"text": "a" * 3 * MAX_RECORD_CHARACTERS}), "longer than 1,000,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_a_dead_letter_and_its_neighbours_are_read(read, line, cause):
    before, letter, after = read(f'{{"text": "before"}}\n\n{line}\n{{"text": "after"}}', "posts.jsonl")
    assert (before.text, letter.line, letter.source, after.text) == ("before", 3, "posts.jsonl", "after")
    assert cause in letter.cause
    assert line.startswith(letter.input)
    assert letter.truncated == (letter.input != line)


def test_a_long_numeric_id_keeps_every_digit(read):
    assert read('{"id": 1387150000000000001, "text": "a"}')[0].id == "1387150000000000001"


@pytest.mark.parametrize(
    ("spelling", "order"),
    [
        ("2024-02-01T12:30:00+02:00", None),
        ("2024/02/01 10:30", None),
        ("1706783400000", None),
        ("Feb 1, 2024 10:30 AM", None),
        ("1 Feb 2024 12:30 GMT+2", None),
        ("01/02/2024 10:30", DateOrder.DAY_FIRST),
        ("02/01/2024 10:30", DateOrder.MONTH_FIRST),
    ],
)
def test_times_are_read_as_utc(spelling, order):
    assert parse_event({"text": "", "created_at": spelling}, order).created_at == datetime(
        2024, 2, 1, 10, 30, tzinfo=UTC
    )


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("01/02/2024", "--date-order"),
        ("10:30", "lacks a year"),
        ("45323", "not clearly"),
        ("1 Feb 2024 10:30 CST", "offset"),
    ],
)
def test_an_ambiguous_time_is_never_guessed(spelling, cause):
    with pytest.raises(InvalidEventError, match=cause):
        parse_event({"text": "", "created_at": spelling})


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('ab ,;"\n\r\té\u2028', max_size=12).map("x{}".format), max_size=6), st.sampled_from(",;\t"))
def test_any_text_survives_a_csv_round_trip(read, texts, delimiter):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    assert outline(read(saved.getvalue())) == texts


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.binary(max_size=20).map(lambda junk: b"{" + junk.translate(None, b"\r\n")), max_size=6))
def test_every_line_of_junk_is_accounted_for(read, lines):
    assert len(read(b"\n".join([b'{"text": "first"}', *lines]), "junk.jsonl")) == 1 + len(lines)
