from datetime import UTC, datetime
from pathlib import Path

import pytest

from stream.errors import SourceError
from stream.sources.formats import Format
from tests.platforms import TWEETED, reddit_comment, submission, tweet
from tests.saved import json_lines, save, tarred, workbook

TIME = datetime(2024, 3, 1, 10, tzinfo=UTC)


def outline(found):
    assert not found.letters
    return [(event.kind, event.id, event.label if event.kind == "post" else event.post_id) for event in found.events]


def test_fnir_has_zero_for_fake_and_the_month_first(reading):
    header = "Date Posted,Link,Text,Region"
    save(
        {"a.csv": f"{header},Binary Label\n3/1/24,,Kelp cures gout,Asia,0", "b.csv": f"{header},Label\n3/1/24,,Rain,,1"}
    )
    found = reading("a.csv", "b.csv")
    assert [(post.label, post.created_at.month) for post in found.events] == [("fake", 3), ("real", 3)]
    assert found.parsed[0].fields["label_as_written"] == "0"


def test_monkeypox_has_one_for_fake_unless_another_column_is_named(reading):
    save({"in": workbook(a=[["text", "binary_class", "ternary_class"], ["a", 1, 1], ["b", 0, 9]])})
    assert [post.label for post in reading("in").events] == ["fake", "real"]
    assert [post.label for post in reading("in", columns={"label": "ternary_class"}).events] == ["1", "9"]


def test_zero_and_one_mean_nothing_until_a_corpus_is_named(reading):
    save({"in": "text,label\na,0"})
    labels = [reading("in", format=own).events[0].label for own in (None, Format.FNIR, Format.MONKEYPOX)]
    assert labels == ["0", "fake", "real"]


def test_mediaeval_is_unquoted_and_finds_its_images(reading):
    rows = [
        "post_id\tpost_text\tuser_id\timage_id(s)\tusername\ttimestamp\tlabel",
        f'1\t"Sharks\\nin the hall &amp; lift\t7\tshark_1, old_name ,video_1\tada\t{TWEETED}\tfake',
        "2\tDry\t7\tvideo_1\tada\tFri Mar 01 10: 00: 00 +0000 2024\treal",
    ]
    pictures = {"Set_Images/sea/shark_1.JPG": b"1", "Set_Images/hall.png": b"2"}
    save(
        {
            "in": tarred(
                {"posts.txt": "\n".join(rows), "image_aliases.csv": "image_id,file_stem\nold_name,hall"} | pictures
            )
        }
    )
    found = reading("in")
    first, second = found.events
    assert (first.text, first.author.id, second.images, second.created_at) == (
        '"Sharks\nin the hall & lift',
        "7",
        None,
        TIME,
    )
    assert [Path(found.parsed[0].folder, own).read_bytes() for own in first.images] == [b"1", b"2"]
    assert [(notice.records, notice.first.line) for notice in found.notices] == [(1, 3)]


def test_fakenewsnet_takes_labels_from_folders_and_tweets_as_comments(reading):
    article = {"title": "Kelp", "text": "It cures gout.", "publish_date": 1709287200.0}
    files = {
        "site/fake/s1/news content.json": article,
        "site/fake/s1/tweets/5.json": tweet("5"),
        "site/real/s2/news content.json": article | {"publish_date": -6e10},
        "site_fake.csv": "id,news_url,title,tweet_ids\ns3,example.org,Gout is gone,5\t6",
    }
    found = reading(save(files, "in"))
    assert outline(found) == [
        ("post", "s3", "fake"),
        ("post", "s1", "fake"),
        ("comment", "5", "s1"),
        ("post", "s2", "real"),
    ]
    assert [(post.title, post.created_at) for post in found.of("post")] == [
        ("Gout is gone", None),
        ("Kelp", TIME),
        ("Kelp", None),
    ]


def test_pheme_as_lines_has_threads_and_hides_later_counts(reading):
    shared = {
        "thread_id": "1",
        "created_at": "2024-03-01T10:00:00Z",
        "user_id": "7",
        "followers": 300,
        "verified": False,
    }
    words = shared | {"text": "a", "parent_id": None, "media_ids": [], "retweet_count": 40}
    source = words | {"id": "1", "label": "rumour", "veracity": "false"}
    save({"in": json_lines([source, words | {"id": "2"}, shared | {"id": "3"}])})
    found = reading("in")
    assert outline(found) == [("post", "1", "rumour"), ("comment", "2", "1"), ("engagement", "3", "1")]
    assert found.events[0].author.followers is None
    assert [found.parsed[0].fields[name] for name in ("later_followers", "reposts", "veracity")] == [300, 40, "false"]
    assert reading("in", columns={"label": "veracity"}).events[0].label == "false"


def test_pheme_as_folders_has_threads_whatever_their_tweets_answer(reading):
    files = {
        "storm/non-rumours/1/source-tweet/1.json": tweet("1", in_reply_to_status_id_str="0", timestamp_ms="1"),
        "storm/non-rumours/1/reactions/1.json": tweet("1"),
        "storm/non-rumours/1/reactions/2.json": tweet("2"),
        "storm/non-rumours/1/reactions/._2.json": b"\0\5",
        "threads/3/source-tweets/3.json": tweet("3"),
        "threads/3/reactions/5.json": tweet("5", in_reply_to_status_id_str="4"),
        "threads/3/annotation.json": {"is_rumour": "rumour", "misinformation": 0, "true": "1"},
    }
    found = reading(save(files, "in"))
    assert outline(found) == [
        ("post", "1", "non-rumour"),
        ("comment", "2", "1"),
        ("post", "3", "rumour"),
        ("comment", "5", "3"),
    ]
    assert (found.skipped, found.events[0].author.followers, found.events[3].parent_id) == (1, None, "4")
    assert reading("in", columns={"label": "veracity"}).events[2].label == "true"


def test_rumoureval_takes_labels_from_its_keys_and_survives_a_broken_reply(reading):
    listing = {"kind": "Listing", "data": {"children": [{"kind": "t3", "data": submission("a")}]}}
    files = {
        "dev-key.json": {"subtaskaenglish": {"b": "query"}, "subtaskbenglish": {"a": "false"}},
        "reddit/a/source-tweet/a.json": listing,
        "reddit/a/replies/b.json": {"kind": "t1", "data": reddit_comment("b", "a", "t3_a")},
        "reddit/a/replies/c.json": {"kind": "more", "data": {}},
        "reddit/a/replies/d.json": '{"kind": "t1", "da',
    }
    found = reading(save(files, "in"))
    assert (found.events[0].label, found.parsed[1].fields["stance"], found.skipped) == ("fake", "query", 1)
    assert [letter.source for letter in found.letters] == ["in/reddit/a/replies/d.json"]
    with pytest.raises(SourceError, match=r"dev-key.json in in is not JSON"):
        reading(save({"dev-key.json": "{"}, "in"))


def test_weibo_takes_labels_from_the_responses_folder_and_times_as_beijings(reading):
    response = {"mid": "m", "uid": "8", "parent": "", "text": "真的吗", "date": "2024-03-01 18:00:00"}
    files = {
        "original-microblog/1_a_7.json": {"text": "海带治痛风", "time": 1709287200, "user": {"followers": 300}},
        "original-microblog/2_b_7.json": {"text": "下雨了", "time": "Fri Mar 01 18:00:00 +0800 2024", "user": "empty"},
        "rumor-repost/1_a_7.json": [response, response | {"mid": "n", "date": "03月01日 18:00"}],
        "non-rumor-repost/2_b_7.json": [],
    }
    found = reading(save(files, "in"))
    assert outline(found) == [
        ("post", "1_a_7", "fake"),
        ("comment", "m", "1_a_7"),
        ("comment", "n", "1_a_7"),
        ("post", "2_b_7", "real"),
    ]
    assert [event.created_at for event in found.events] == [TIME, TIME, None, TIME]
    assert found.events[0].author.followers is None
    with pytest.raises(SourceError, match="reads that corpus's folder"):
        reading("in/original-microblog/1_a_7.json", format=Format.WEIBO)
