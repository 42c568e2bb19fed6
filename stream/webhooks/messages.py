"""An alert event as the body and headers of a request."""

from datetime import UTC, datetime
from typing import Any

import orjson
import standardwebhooks

from stream.credentials import Webhook
from stream.records.outputs import AlertEvent

# Slack refuses a section of more than 3,000 characters, and an escape makes five of one.
_SLACK_CHARACTERS = 580
_SLACK_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def request_for(webhook: Webhook, event: AlertEvent) -> tuple[bytes, dict[str, str]]:
    """Signed as of now, so each attempt needs its own."""
    content = _slack(event) if webhook.format == "slack" else _standard(event)
    body, headers = orjson.dumps(content, option=orjson.OPT_UTC_Z), {"content-type": "application/json"}
    if webhook.secret:
        now, signer = datetime.now(UTC), standardwebhooks.Webhook(webhook.secret.get_secret_value())
        headers["webhook-id"], headers["webhook-timestamp"] = event.event_id, str(int(now.timestamp()))
        headers["webhook-signature"] = signer.sign(event.event_id, now, body.decode())
    return body, headers


def _standard(event: AlertEvent) -> dict[str, Any]:
    return {"type": f"alert.{event.status}", "timestamp": event.as_of, "data": orjson.Fragment(event.to_json())}


def _slack(event: AlertEvent) -> dict[str, Any]:
    """Users' words go only in plain_text blocks, where Slack makes no mention, link or formatting of them."""
    title = f"Alert {event.status}: priority {event.priority:.1f}, posts {event.post_count:,}, reach {event.reach:,}"
    sections = [{"type": "section", "text": _plain(text)} for text in (event.claim, *event.reasons[:4]) if text.strip()]
    footer = {"type": "context", "elements": [_plain(", ".join((event.alert_id, *event.signals)))]}
    blocks = [{"type": "header", "text": _plain(title)}, *sections, footer]
    return {"text": title, "blocks": blocks, "unfurl_links": False, "unfurl_media": False}


def _plain(text: str) -> dict[str, Any]:
    cut = text if len(text) <= _SLACK_CHARACTERS else f"{text[:_SLACK_CHARACTERS]}\u2026"
    return {"type": "plain_text", "text": cut.translate(_SLACK_ESCAPES), "emoji": False}
