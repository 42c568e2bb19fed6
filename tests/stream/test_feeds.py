"""Following, against servers on loopback."""

import json
from threading import Event
from time import monotonic

import pytest
from pydantic import SecretStr

from stream.errors import OutputError, SettingsError, SourceError, UnavailableError
from stream.feeds import follower, reconnecting
from stream.feeds.bluesky import Bluesky
from stream.feeds.follower import Follower
from stream.feeds.mastodon import Mastodon
from stream.feeds.reconnecting import back_off
from stream.feeds.sieve import Filters
from stream.feeds.tally import Tally
from stream.feeds.trail import open_trail
from stream.records.outputs import DeadLetter
from stream.settings import Settings
from tests import feed_servers
from tests.feed_servers import START, TOKEN, Jetstream, commit, query_of, uri
from tests.platforms import frame, status
from tests.samples import read_lines
from tests.waiting import PATIENCE_SECONDS


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The failures that each wait was for. No wait takes time."""
    waits = []

    def wait(failures):
        assert failures < 10, "it gets nowhere"
        waits.append(failures)
        return 0

    for module in (follower, reconnecting):
        monkeypatch.setattr(module, "back_off", wait)
    return waits


def follow(feed, last, filters=None, before_delivery=lambda _: None):
    """Until the event with the id `last` is delivered."""
    delivered, tally, stopping, deadline = [], Tally(), Event(), monotonic() + PATIENCE_SECONDS

    def deliver(batch):
        assert monotonic() < deadline, "stalled"
        before_delivery(batch)
        delivered.extend(batch)
        if any(getattr(record, "id", None) == last for record in batch):
            stopping.set()

    with open_trail(Settings(), feed.name) as trail:
        feed.cursor = trail.cursor()
        Follower(feed, filters or Filters(), trail, tally, stopping).run(deliver)
    assert tally.messages == tally.events + tally.dead_letters + sum(tally.skipped.values())
    return delivered, tally


def posts(count, seconds_apart=1):
    return [commit(number * seconds_apart, f"p{number}", text="hello") for number in range(count)]


def reply(second, key, to):
    return commit(second, key, text="no", reply={"root": {"uri": uri(to)}, "parent": {"uri": uri(to)}})


def mastodon(server, hashtag=None):
    return Mastodon(server.url, SecretStr(TOKEN), hashtag, local=False)


@pytest.mark.parametrize("seconds_apart", [1, 0.01], ids=["past the overlap", "within the overlap"])
def test_dropped_connections_lose_and_repeat_no_post(seconds_apart):
    with Jetstream(posts(40, seconds_apart), drop_after=10) as server:
        delivered, tally = follow(Bluesky(server.url), uri("p39"))
    assert [record.id for record in delivered] == [uri(f"p{number}") for number in range(40)]
    assert (tally.reconnections >= 3, tally.skipped["sent again"] > 0, tally.gaps) == (True, True, 0)


def test_real_captures_are_followed_through_dropped_connections(corpora):
    capture = read_lines(corpora / "formats/bluesky/jetstream_v1_capture.jsonl")
    last = commit(0, "last", operation="delete") | {"time_us": max(own["time_us"] for own in capture) + 1}
    with Jetstream([*sorted(capture, key=lambda own: own["time_us"]), last], drop_after=50) as server:
        delivered, tally = follow(Bluesky(server.url), uri("last"))
    assert (sum(own.event.kind == "post" for own in delivered), tally.dead_letters) == (9, 0)
    timeline = json.loads((corpora / "formats/mastodon/bigbone_public_timeline.json").read_text(encoding="utf-8"))
    streamed, missed = [frame("update", own) for own in timeline[:9:-1]], timeline[9::-1]
    with feed_servers.Mastodon((streamed, missed), ([frame("delete", "1")], [])) as server:
        delivered, tally = follow(mastodon(server), "1")
    assert ([own.id for own in delivered[-2::-1]], tally.dead_letters) == ([str(own["id"]) for own in timeline], 0)


def test_the_filters_keep_matching_posts_and_all_that_is_about_them_and_count_the_rest():
    messages = [
        commit(0, "kept", text="The #Dam has CRACKED!", langs=["en-GB"]),
        commit(1, "dull", text="The damage has cracked", langs=["en"]),
        commit(2, "foreign", text="dam has cracked", langs=["eno"]),
        reply(3, "reply", "kept"),
        reply(4, "stray", "dull"),
        commit(5, "like", "like", subject={"uri": uri("kept")}),
        commit(6, "idle", "like", subject={"uri": uri("reply")}),
        commit(7, "kept", operation="update", text="Never mind"),
        commit(8, "dull", operation="delete"),
        {"did": "did:plc:a", "time_us": int((START + 9) * 1e6), "kind": "identity"},
        commit(10, "unstated", text="a flood"),
    ]
    with Jetstream(messages) as server:
        delivered, tally = follow(Bluesky(server.url), uri("unstated"), Filters(["dam has", "flood"], ["de,EN"]))
    assert [own.id.rpartition("/")[2] for own in delivered] == ["kept", "reply", "like", "kept", "dull", "unstated"]
    reasons = {"no keyword": 1, "another language": 1, "about a post that is not followed": 2, "not an event": 1}
    assert tally.skipped == reasons


def test_a_bad_message_is_a_dead_letter_and_the_feed_goes_on():
    bad = [b"\xff\xfe", b"[1]", b" " * 1_000_001, {"kind": "commit"}, commit(0, "long", text="x" * 100_001)]
    with Jetstream([*bad, *posts(1)]) as server:
        delivered, tally = follow(Bluesky(server.url), uri("p0"))
    assert ([type(own) for own in delivered[:-1]], tally.reconnections) == ([DeadLetter] * 5, 0)


def test_a_restart_goes_on_from_the_cursor_and_still_knows_a_replys_thread():
    with Jetstream([*posts(1), reply(20, "reply", "p0")]) as server:
        follow(Bluesky(server.url), uri("reply"))
        server.messages.append(commit(21, "reply", operation="delete"))
        (deletion,), _ = follow(Bluesky(server.url), uri("reply"))
    assert (deletion.event.kind, deletion.event.post_id) == ("delete", uri("p0"))
    assert [query_of(own).get("cursor") for own in server.requests] == [None, f"{START + 15}000000"]


def test_a_batch_that_was_not_delivered_is_read_again_and_an_outage_is_waited_out():
    failures = [UnavailableError("away"), UnavailableError("away"), MemoryError()]

    def fail(batch):
        if batch and failures:
            raise failures.pop()

    with Jetstream(posts(3, 10)) as server:
        with pytest.raises(MemoryError):
            follow(Bluesky(server.url), uri("p2"), before_delivery=fail)
        delivered, _ = follow(Bluesky(server.url), uri("p2"), before_delivery=fail)
    assert (len(delivered), failures) == (3, [])


def test_a_server_that_has_forgotten_the_cursor_leaves_a_counted_gap():
    with Jetstream(posts(1)) as server:
        follow(Bluesky(server.url), uri("p0"))
        server.messages = [commit(90_000, "late", text="hello")]
        assert follow(Bluesky(server.url), uri("late"))[1].gaps == 1


def test_waits_grow_while_a_server_fails_and_have_a_limit(waits):
    with Jetstream(posts(1), refusals=[503, 429, 502]) as server:
        follow(Bluesky(server.url), uri("p0"))
    assert waits == [1, 2, 3]
    assert back_off(0) < back_off(2) < back_off(4) < 30 <= back_off(10_000) <= 60


def test_one_cursor_has_one_follower():
    with (
        open_trail(Settings(), "bluesky"),
        pytest.raises(OutputError, match="another"),
        open_trail(Settings(), "bluesky"),
    ):
        pass


def test_mastodon_fills_a_break_from_the_timeline_and_follows_threads_edits_and_deletes():
    first = [frame("update", status("98")), frame("update", status("99", in_reply_to_id="98"))]
    missed = [status("100", in_reply_to_id="99"), *(status(str(number)) for number in range(101, 190))]
    edit = status("98", "Changed", edited_at="2024-05-01T11:00:00Z")
    second = [
        frame("update", status("189")),
        frame("status.update", edit),
        frame("delete", "100"),
        frame("delete", "1"),
    ]
    with feed_servers.Mastodon((first, missed), (second, [])) as server:
        delivered, tally = follow(mastodon(server), "1")
    assert [int(own.id) for own in delivered] == [*range(98, 190), 98, 100, 1]
    assert [own.event.post_id for own in delivered if own.id == "100"] == ["98", "98"]
    assert (delivered[-3].event.text, tally.skipped, tally.reconnections) == ("Changed", {"sent again": 1}, 1)
    assert not any(TOKEN in own.path for own in server.requests)


def test_mastodon_fills_a_break_that_comes_before_the_first_post():
    with feed_servers.Mastodon(([], [status("7")]), ([], [])) as server:
        assert len(follow(mastodon(server, "#caf\u00e9"), "7")[0]) == 1
    assert "/api/v1/timelines/tag/caf%C3%A9?min_id=0" in " ".join(own.path for own in server.requests)


def test_mastodon_streams_from_the_host_that_the_server_names_and_counts_a_break_it_cannot_fill():
    sessions = ([frame("update", status("1"))], []), ([frame("update", status("3"))], [])
    with feed_servers.Mastodon(*sessions) as other, feed_servers.Mastodon(streaming=f"ws://{other.address}") as server:
        server.timeline = None
        assert follow(mastodon(server), "3")[1].gaps == 1
    assert {own.headers["Authorization"] for own in other.requests} == {f"Bearer {TOKEN}"}


@pytest.mark.parametrize("refusing", [{"refusals": [401]}, {}])
def test_a_refused_token_stops_it_with_advice_and_is_not_shown(refusing, capsys):
    with (
        feed_servers.Mastodon(([{"error": "Access token does not cover required scopes"}], []), **refusing) as server,
        pytest.raises(SourceError, match="TOCSIN_MASTODON_TOKEN") as refusal,
    ):
        follow(mastodon(server), "none")
    assert TOKEN not in f"{refusal.value}{capsys.readouterr()}"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Mastodon("http://social.example", SecretStr(TOKEN), None, local=False), "unencrypted"),
        (lambda: Mastodon("social.example", SecretStr("a\nb"), None, local=False), "characters"),
        (lambda: Bluesky("https://me:hunter2@jetstream.example"), "^[^2]*wss://HOST"),
        (lambda: Filters(languages=["English"]), "such as en"),
        (lambda: Filters(["?!"]), "needs a word"),
    ],
)
def test_a_mistake_is_refused_before_any_connection(make, message):
    with pytest.raises(SettingsError, match=message):
        make()
