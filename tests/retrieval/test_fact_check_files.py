import json
import lzma
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from detectors.errors import TocsinError
from retrieval.bank.ratings import rating_of
from stream.sources.fact_checks import read_fact_checks
from stream.sources.rows import ReadOptions

CLAIM, URL = "Café coffee, taken black, cures baldness.", "https://example.org/check?a=1&copy=2"
REVIEW = {
    "@type": "ClaimReview",
    "claimReviewed": CLAIM,
    "url": URL,
    "author": [{"name": "Checkers"}],
    "reviewRating": {"alternateName": "False"},
}
GOOGLE = {"text": CLAIM, "claimReview": [{"publisher": {"name": "Checkers"}, "url": URL, "textualRating": "False"}]}
PLAIN = {"Claim": CLAIM, "rating": False, "url": URL, "publisher": "Checkers"}
FILES = {
    "review.json": json.dumps(REVIEW, indent=2),
    "scale.json": json.dumps([REVIEW | {"reviewRating": {"ratingValue": "1", "worstRating": 1, "bestRating": 5}}]),
    "graph.jsonld": json.dumps({"@graph": [{"@type": "WebPage"}, REVIEW]}),
    "feed.json": json.dumps({"@type": "DataFeed", "dataFeedElement": [{"item": [REVIEW]}, {"item": None}]}),
    "api-pages.json": json.dumps({"claims": [GOOGLE], "nextPageToken": "x"}, indent=1) * 2 + '{}{"nextPageToken": "y"}',
    "plain.jsonl": f"\ufeff\n{json.dumps(PLAIN)}\r\n",
    "table.csv": f'\ufeffStatement,Verdict,Link,Publisher\r\n"{CLAIM}",False,{URL},Checkers\r\n,,,\r\n',
    "table.tsv": f"Checks\nclaim\trating\turl\tpublisher\n{CLAIM}\t False \t{URL}\tCheckers",
}


def read(name, content=None, **options):
    if content is not None:
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_fact_checks([Path(name)], ReadOptions(**options))


@pytest.mark.parametrize("name", FILES)
def test_every_shape_gives_the_same_fact_check(name):
    (check,) = read(name, FILES[name])
    assert (check.claim, check.rating, check.url, check.publisher) == (CLAIM, "false", URL, "Checkers")
    assert [check] == read("packed.xz", lzma.compress(FILES["review.json"].encode()))
    assert [check] == read("listed.jsonl", check.model_dump_json())


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ('{"claim": "Fine words"}\n\n{"rating": "false"}', "line 3: it has no claim"),
        ('{"claim": "Fine words"}\n{"claim": "cut', "line 2: the JSON is cut short"),
        ('{"claims": [\n{"text": "cut', "cut short or malformed at line 2"),
        ('{"claims": [{"claim": "Fine words"}, 7]}', "line 1, record 2: it is not a fact-check"),
        ('{"claim": {"a": 1}}', "its claim is not text"),
        (json.dumps({"claim": "x" * 5001}), "longer than 5,000"),
        ('{"id": 1, "claim": "One"}\n{"id": "1", "claim": "Two"}', "line 2: another claim has the id '1'"),
        ("[" * 100_000, "nested too deeply"),
        ("rumour,rating\nx,false", "--map claim=COLUMN"),
        (FILES["table.csv"][1:].encode("cp1252"), "line 2.*--encoding"),
        (FILES["table.csv"].encode("utf-16"), "--encoding"),
    ],
    ids=range(11),
)
def test_a_malformed_file_is_explained(content, complaint):
    with pytest.raises(TocsinError, match=complaint):
        read("checks", content)


def test_a_broken_line_can_be_skipped_and_an_exported_rating_corrected():
    exported = {"claim": CLAIM, "rating": "true", "rating_text": "Fake"}
    Path("checks").write_text('{"claim": "One", "rating": "false", "rating_text": null}\n{"cl\n' + json.dumps(exported))
    checks = read_fact_checks([Path("checks")], ReadOptions(), None, (skipped := []).append)
    assert ([check.rating for check in checks], len(skipped)) == (["false", "true"], 1)


def test_another_encoding_or_column_can_be_named():
    content = f"rumour;rating\n{CLAIM};Faux".encode("cp1252")
    (check,) = read("checks.csv", content, encoding="cp1252", columns={"claim": "rumour"})
    assert (check.claim, check.rating) == (CLAIM, "false")


RATINGS = {
    "false": [
        "FALSE",
        "Pants on Fire!",
        "pants-fire",
        "Totally False. No such law exists.",
        "The claim is false",
        "زائف",
    ],
    "misleading": ["Misleading: the photo is old", "Partly false", "مضلّل"],
    "mixed": ["Half-True", "Missing context", "True. But misleading"],
    "unproven": ["Unsubstantiated"],
    "true": ["Mostly True", "Correct Attribution"],
    "unknown": [None, "", "Not false", "False?", "True or false", "Satire", "1", "No. It is not false"],
}


def test_ratings_are_normalised():
    assert {text: rating_of(text) for texts in RATINGS.values() for text in texts} == {
        text: rating for rating, texts in RATINGS.items() for text in texts
    }


@given(st.sampled_from(["not", "never", "hardly", "not entirely"]), st.sampled_from(["false", "fake", "misleading"]))
def test_a_negated_rating_never_flags(negation, word):
    assert rating_of(f"This claim is {negation} {word}.") == "unknown"


def test_the_published_samples_are_read(corpora):
    folder = corpora / "formats" / "claimreview"
    feed = read(folder / "datacommons_feed_excerpt.json")
    assert sorted(check.rating for check in feed) == ["false", "false", "misleading", "mixed"]
    arabic = read(folder / "google_api_ar_claims.json.xz")
    assert sum(check.rating != "unknown" for check in arabic) > 0.9 * len(arabic) > 1000
