"""The public corpora and samples give the counts that come with them."""

from collections import Counter

import pytest

from stream.records.outputs import DeadLetter
from stream.sources.files import read_files
from stream.sources.identity import identified
from stream.sources.rows import ReadOptions

# A post counts under its label, if it has one.
COUNTS = {
    "constraint/*.csv": {"real": 5600, "fake": 5100},
    "covid19_fnir": {"fake": 3795, "real": 3793},
    "monkeypox/monkeypox.csv": {"fake": 1069, "real": 4718},
    "fakenewsnet/politifact*": {"fake": 397, "real": 558},
    "fakenewsnet/gossipcop*": {"fake": 3393, "real": 4219},
    "mediaeval/posts_2016_dev*": {"fake": 9404, "real": 6225, "with images": 13765},
    "mediaeval/posts_2016_test*": {"fake": 1230, "real": 998, "with images": 1109},
    "mediaeval/tweets_2015_dev*": {"fake": 6841, "real": 5009, "humor": 2633, "with images": 13829},
    "mediaeval/tweets_2015_test*": {"fake": 2564, "real": 1217, "with images": 1932},
    "pheme/[cfgos]*.jsonl.xz": {"rumour": 1972, "non-rumour": 3830, "comment": 102_440 - 5802},
    "pheme/retweets*": {"engagement": 43_343},
    "pheme/*_20_threads*": {"rumour": 10, "non-rumour": 10, "comment": 245, "skipped": 3},
    "pheme/*_6_threads*": {"rumour": 6, "comment": 134, "skipped": 1},
    "rumoureval": {"real": 185, "fake": 138, "unverified": 123, "comment": 8529 - 446 - 90, "skipped": 90},
    "weibo_ced": {"fake": 500, "real": 500, "comment": 24_346 + 24_429},
    "formats/bluesky": {"post": 9, "comment": 8, "engagement": 120, "delete": 1, "skipped": 14},
    "formats/mastodon": {"post": 38, "comment": 11, "delete": 1},
    "formats/reddit": {"post": 25, "comment": 27},
    "formats/twitter/v1*": {"post": 127, "comment": 103, "engagement": 270},
    "formats/twitter/v2_page_brexit*": {"post": 23, "comment": 10, "engagement": 67},
    "formats/twitter/v2_page_noflat*": {"post": 22, "comment": 31, "engagement": 47},
    "formats/twitter/v2_flattened*": {"post": 22, "comment": 31, "engagement": 47},
    "formats/twitter/v2_stream*": {"post": 4, "comment": 3, "dead": 1},
    "formats/twitter/v2_[em]*": {"post": 2},
    "formats/twitter/v2_compliance*": {"delete": 2},
}


@pytest.mark.parametrize("pattern", COUNTS)
def test_counts(corpora, pattern):
    counts, notices = Counter(), []
    for item in read_files(sorted(corpora.glob(pattern)), ReadOptions(), on_notice=notices.append):
        counts["dead" if isinstance(item, DeadLetter) else getattr(item.event, "label", None) or item.event.kind] += 1
        if "with images" in COUNTS[pattern]:
            counts["with images"] += bool(item.event.images)
    counts["skipped"] = sum(notice.records for notice in notices if notice.skipped)
    assert counts == Counter(COUNTS[pattern])


def test_antivax_asks_for_its_encoding_and_then_loses_no_post(corpora, reading):
    assert all("--encoding" in letter.cause for letter in reading(corpora / "antivax").letters or [None])
    found = reading(corpora / "antivax", encoding="cp1252")
    assert Counter(post.label for post in found.events) == {"1": 2008, "0": 3992}
    assert len({received.id for received in identified(found.items)}) == 6000 > len({post.id for post in found.events})
