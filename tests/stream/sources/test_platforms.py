from copy import deepcopy
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stream.sources.formats import Format
from tests.platforms import SENT, at, commit, frame, reddit_comment, status, submission, tweet, tweet_v2
from tests.saved import json_lines, save

TIME = datetime(2024, 3, 1, 10, tzinfo=UTC)
LATER = "2024-03-01T10:20:00Z"
USERS = {"users": [{"id": "7", "public_metrics": {"followers_count": 300}}]}
REPLY = {"root": {"uri": at("1")}, "parent": {"uri": at("2")}}

# Each record with the kind, id and post_id of the events that it becomes.
STREAMS = {
    "twitter v1.1": [
        (tweet("1"), ("post", "1", None)),
        (tweet("2", in_reply_to_status_id_str="1"), ("comment", "2", "1")),
        (tweet("3", in_reply_to_status_id_str="2"), ("comment", "3", "1")),
        (tweet("4", retweeted_status=tweet("1")), ("engagement", "4", "1")),
        (tweet("5", quoted_status=tweet("1")), ("post", "5", None)),
        ({"delete": {"status": {"id_str": "3"}, "timestamp_ms": "1709287200000"}}, ("delete", "3", "1")),
        ({"delete": {"status": {"id_str": "1"}}}, ("delete", "1", None)),
        ({"limit": {"track": 5}},),
    ],
    "twitter v2": [
        (
            {"data": [tweet_v2("1"), tweet_v2("2", refers={"retweeted": "1"})], "includes": USERS},
            ("post", "1", None),
            ("engagement", "2", "1"),
        ),
        ({"data": tweet_v2("3", refers={"replied_to": "9"}, conversation_id="1")}, ("comment", "3", "1")),
        (tweet_v2("4", edit_history_tweet_ids=["1", "4"]), ("post", "1", None)),
        (tweet_v2("5", refers={"retweeted": "4"}), ("engagement", "5", "1")),
        ({"id": "1", "action": "delete", "created_at": SENT, "reason": "deleted"}, ("delete", "1", None)),
        ({"data": {"delete": {"tweet": {"id": "3"}, "event_at": SENT}}}, ("delete", "3", "1")),
        ({"id": "1", "action": "delete", "created_at": SENT, "reason": "scrub_geo"},),
        ({"meta": {"result_count": 0}},),
    ],
    "bluesky": [
        (commit("feed.post", "1", text="Tea & kelp"), ("post", at("1"), None)),
        (commit("feed.post", "3", text="No", reply=REPLY), ("comment", at("3"), at("1"))),
        (commit("feed.like", "4", subject={"uri": at("1")}), ("engagement", at("4", "feed.like"), at("1"))),
        (commit("feed.repost", "5", subject={"uri": at("1")}), ("engagement", at("5", "feed.repost"), at("1"))),
        (commit("feed.post", "3", "delete"), ("delete", at("3"), at("1"))),
        (commit("feed.post", "1", "delete"), ("delete", at("1"), None)),
        (commit("feed.like", "4", "delete"),),
        (commit("graph.follow", "6"),),
        ({"did": "did:plc:a", "time_us": 1, "kind": "identity"},),
    ],
    "mastodon": [
        (status("1"), ("post", "1", None)),
        (
            {"ancestors": [status("2", in_reply_to_id="1")], "descendants": [status("3", in_reply_to_id="2")]},
            ("comment", "2", "1"),
            ("comment", "3", "1"),
        ),
        (frame("update", status("4", reblog=status("1"))), ("engagement", "4", "1")),
        (frame("delete", "3"), ("delete", "3", "1")),
        (frame("status.update", status("2", in_reply_to_id="1", edited_at=LATER)),),
        (frame("notification", {}),),
    ],
    "reddit": [
        (submission("a"), ("post", "a", None)),
        # Posts and comments are numbered apart, so they can share an id.
        (reddit_comment("a", "z", "t3_z"), ("comment", "a", "z")),
        (reddit_comment("b", "a", "t3_a"), ("comment", "b", "a")),
        ({"kind": "t1", "data": reddit_comment("c", "a", "t1_b")}, ("comment", "c", "a")),
        ({"kind": "more", "data": {}},),
    ],
}


@pytest.fixture
def read(reading):
    def read(*records, **options):
        return reading(save({"in": json_lines(records)}) / "in", **options)

    return read


@pytest.mark.parametrize("platform", STREAMS)
def test_each_record_becomes_the_right_events_or_is_counted(read, platform):
    found = read(*(record for record, *_ in STREAMS[platform]))
    assert [(event.kind, event.id, getattr(event, "post_id", None)) for event in found.events] == [
        event for _, *events in STREAMS[platform] for event in events
    ]
    assert found.skipped == sum(len(own) == 1 for own in STREAMS[platform])
    assert len({item.origin for item in found.parsed}) == len(found.items)
    assert (found.events[0].full_text.strip(), found.events[0].created_at) == ("Tea & kelp", TIME)


@pytest.mark.parametrize(
    ("record", "followers"),
    [
        (tweet("1", timestamp_ms="1709287200000"), 300),
        (tweet("1"), None),
        ({"data": tweet_v2("1"), "includes": USERS, "matching_rules": []}, 300),
        ({"data": [tweet_v2("1")], "includes": USERS}, None),
        (frame("update", status("1")), 300),
        (status("1"), None),
    ],
)
def test_only_counts_known_at_posting_time_are_in_the_event(read, record, followers):
    (item,) = read(record).parsed
    assert item.event.author.followers == followers
    assert "40" not in item.event.model_dump_json()
    assert (item.fields["reposts"], item.fields.get("later_followers", followers)) == (40, 300)


@pytest.mark.parametrize(
    ("edit", "own"),
    [
        (tweet_v2("2", "Mended", edit_history_tweet_ids=["1", "2"], created_at=LATER), "1"),
        (frame("status.update", status("1", "Mended", edited_at=LATER)), "1"),
        (commit("feed.post", "1", "update", text="Mended") | {"time_us": 1709288400000000}, at("1")),
        (submission("1", selftext="Mended", edited=1709288400.0), "1"),
    ],
)
def test_an_edit_keeps_the_id_of_its_post(read, edit, own):
    (post,) = read(edit).events
    assert (post.id, post.text, post.edited_at) == (own, "Mended", datetime.fromisoformat(LATER))


PICTURE = "https://example.org/a.png"
LINK = '<a href="x"><span class="invisible">https://</span><span>example.org</span></a>'


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (
            tweet("1", extended_tweet={"full_text": "Whole", "entities": {"media": [{"media_url_https": PICTURE}]}}),
            {"text": "Whole", "images": [PICTURE]},
        ),
        (
            {
                "data": tweet_v2("1", note_tweet={"text": "Whole"}, attachments={"media_keys": ["k"]}),
                "includes": {"media": [{"media_key": "k", "url": PICTURE}]},
            },
            {"text": "Whole", "images": [PICTURE]},
        ),
        (
            status("1", f"<p>a<br>b &lt;3</p><p>{LINK}</p>", spoiler_text="Food"),
            {"text": "a\nb <3\n\nhttps://example.org", "title": "Food"},
        ),
        (
            status("1", media_attachments=[{"type": "video", "url": "v"}, {"type": "image", "url": PICTURE}]),
            {"images": [PICTURE]},
        ),
        (
            commit(
                "feed.post",
                "1",
                text="",
                langs=["de", "en-GB"],
                embed={"media": {"images": [{"image": {"ref": {"$link": "c"}}}]}},
            ),
            {"lang": "en-GB", "images": ["https://cdn.bsky.app/img/feed_fullsize/plain/did:plc:a/c@jpeg"]},
        ),
        (
            submission("1", selftext="[removed]", score=-3, edited=True, author="[deleted]"),
            {"text": "", "edited_at": None, "author": None},
        ),
    ],
)
def test_a_post_has_its_whole_text_and_its_images(read, record, expected):
    (post,) = read(record).events
    assert {name: getattr(post, name) for name in expected} == expected


def test_labels_and_map_apply_to_a_platforms_records(read):
    assert read(tweet("1", label="fake")).events[0].label == "fake"
    (post,) = read(tweet("1", verdict="real", timestamp_ms="1"), columns={"label": "verdict", "followers": ""}).events
    assert (post.label, post.author.id, post.author.followers) == ("real", "7", None)


def test_format_turns_recognition_off_or_on(read):
    assert read(tweet("2", in_reply_to_status_id_str="1"), format=Format.JSON_LINES).events[0].kind == "post"
    assert "not a whole Reddit record" in read({"text": "a"}, format=Format.REDDIT).letters[0].cause


def test_a_plain_record_is_not_taken_for_a_platforms(read):
    logged = {"text": "a", "id": "1", "action": "delete", "created_at": SENT, "reason": "spam"}
    assert len(read(logged, {"text": "b", "stream": "s", "event": "storm"}).of("post")) == 2


def test_a_bad_tweet_in_a_page_costs_only_itself(read):
    found = read({"data": [tweet_v2("1"), tweet_v2("2", created_at="soon"), tweet_v2("3")], "includes": {}})
    assert ([event.id for event in found.events], found.letters[0].source) == (["1", "3"], "in[2]")


def places_in(value):
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(member, dict | list):
            yield from places_in(member)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.sampled_from([record for stream in STREAMS.values() for record, *_ in stream]), st.integers(0, 99), JSON)
def test_a_record_with_any_value_anywhere_is_accounted_for(read, record, place, value):
    places = list(places_in(record := deepcopy(record)))
    holder, key = places[place % len(places)]
    holder[key] = value
    found = read({"text": "first"}, record)
    assert len(found.items) + found.skipped >= 2
