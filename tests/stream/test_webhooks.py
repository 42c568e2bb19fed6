import base64
import hmac
import json

import pytest
from sqlalchemy import select
from structlog.testing import capture_logs

from stream.credentials import Webhook
from stream.errors import SettingsError
from stream.settings import Settings, load_settings
from stream.stages.rank import Rank
from stream.store.history import deliveries
from stream.webhooks.courier import Courier
from tests.endpoint import SECRET, Endpoint, dead_endpoint
from tests.ranked import event, feedback, post, published


@pytest.fixture
def rank(store):
    return Rank(store, Settings(alert_authors=1))


def courier(store, endpoint, **options):
    return Courier(store, Webhook(**{"url": endpoint.url, "secret": SECRET} | options))


def ids(endpoint):
    return [headers["webhook-id"] for headers, _ in endpoint.requests]


def test_an_event_is_signed_as_standard_webhooks_specifies(store, rank):
    with Endpoint() as endpoint:
        sender = courier(store, endpoint)
        rank([post("a", claim="x", text="caf\u00e9")])
        sender.step()
    ((headers, body),) = endpoint.requests
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    digest = hmac.digest(base64.b64decode(SECRET.removeprefix("whsec_")), signed, "sha256")
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
    data = json.loads(published(store)[0].to_json())
    assert json.loads(body) == {"type": "alert.opened", "timestamp": data["as_of"], "data": data}


def test_failures_are_retried_in_order_with_growing_waits_and_across_restarts(store, rank):
    rank([post("old", claim="before the webhook")])
    with Endpoint((500, {}), (404, {}), (307, {"location": "/elsewhere"}), (429, {"retry-after": "120"})) as endpoint:
        sender = courier(store, endpoint)
        rank([post("a", claim="x"), post("b", claim="y")])
        waits = [sender.step() for _ in range(4)]
        restarted = courier(store, endpoint)
        for _ in range(3):
            restarted.step()
    assert ids(endpoint) == ["alert-x-1"] * 5 + ["alert-y-1"]
    assert (waits == sorted(waits), waits[0] >= 1, waits[-1]) == (True, True, 120)


def test_an_event_that_is_refused_again_and_again_is_counted_and_lets_the_next_through(store, rank):
    with Endpoint(*[(400, {})] * 5) as endpoint:
        sender = courier(store, endpoint)
        rank([post("a", claim="x"), post("b", claim="y")])
        for _ in range(7):
            sender.step()
    assert ids(endpoint) == ["alert-x-1"] * 5 + ["alert-y-1"]
    with store.connection() as connection:
        assert connection.execute(select(deliveries.c.skipped, deliveries.c.failure)).all() == [(1, None)]


def test_events_that_expire_undelivered_are_counted(store, rank):
    with Endpoint() as endpoint:
        sender = courier(store, endpoint)
        rank([post("a", claim="x", arrived=1), post("b", claim="y", arrived=9)])
        published(store)
        rank.expire(arrived_before=5)
        sender.step()
    with store.connection() as connection:
        assert (ids(endpoint), connection.scalar(select(deliveries.c.skipped))) == (["alert-y-1"], 1)


def test_a_dead_endpoint_holds_back_no_other_and_its_address_is_not_logged(store, rank):
    with dead_endpoint() as dead, Endpoint() as alive, capture_logs() as logs:
        senders = [courier(store, dead), courier(store, alive)]
        rank([post("a", claim="x")])
        for sender in senders:
            sender.step()
    assert (ids(alive), len(published(store)), logs[0]["cause"]) == (["alert-x-1"], 1, "ConnectError")
    assert "private-path" not in repr(logs)


def test_a_retry_does_not_send_what_was_deleted_meanwhile(store, rank):
    with Endpoint((503, {})) as endpoint:
        sender = courier(store, endpoint)
        rank([post("a", claim="x", text="MARKER")])
        sender.step()
        rank([event("delete", id="a")])
        sender.step()
    assert [b"MARKER" in body for _, body in endpoint.requests] == [True, False]


def test_slack_gets_text_as_text_within_its_limits_and_no_routine_updates(store, rank):
    with Endpoint() as endpoint:
        sender = courier(store, endpoint, format="slack", secret=None)
        rank([post("a", claim="x", text="<!channel> <https://example.org|click> " + "&" * 5000), feedback("confirm")])
        sender.step()
        sender.step()
    ((_, body),) = endpoint.requests
    message = json.loads(body)
    texts = [block.get("text") or block["elements"][0] for block in message["blocks"]]
    assert all(text["type"] == "plain_text" and 0 < len(text["text"]) <= 3000 for text in texts)
    assert (b"<" in body, "channel" in message["text"], texts[1]["text"][:16]) == (False, False, "&lt;!channel&gt;")


@pytest.mark.parametrize(
    "webhooks",
    [
        [{"url": "https://example.org/hunter2"}],
        [{"url": "https://example.org", "secret": "hunter2"}],
        [{"url": "file:///hunter2", "secret": SECRET}],
        [{"url": "https://example.org/hunter2", "secret": SECRET}] * 2,
    ],
)
def test_a_webhook_that_could_not_be_signed_or_sent_is_refused_without_showing_it(webhooks):
    with pytest.raises(SettingsError, match="webhooks") as refusal:
        load_settings(webhooks=webhooks)
    assert "hunter2" not in str(refusal.value)
