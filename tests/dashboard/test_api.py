import csv
import io
from base64 import urlsafe_b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream.dashboard.spreadsheets import as_csv
from stream.dashboard.views import ReviewView
from stream.sources.labelled import read_examples
from stream.sources.rows import ReadOptions
from tests.ranked import HOUR, event, feedback, post, reply


def narrative(name, size, time=0):
    return [post(f"{name}{number}", time + number, name, author=f"{name}{number}") for number in range(size)]


def test_narratives_come_by_priority_and_can_be_filtered(site):
    site.rank([*narrative("small", 1), *narrative("large", 9), *narrative("middle", 3), *narrative("gone", 4)])
    site.rank([feedback("dismiss", of="gone")])
    assert site.ids("narratives") == ["large", "gone", "middle", "small"]
    assert site.ids("narratives", state=["open", "quiet"]) == ["large", "middle", "small"]
    assert site.ids("narratives", state="dismissed") == site.ids("narratives", q="BY Gone3") == ["gone"]
    assert site.ids("narratives", signal="burst") == []


def test_pages_cover_every_post_once_though_scores_tie_and_posts_arrive(site):
    site.rank([post(f"p{number:02}", cps=number % 3 + 0.1) for number in range(25)])
    page = site.get("posts", limit=4)
    site.rank([post("new", cps=99)])
    items = page["items"]
    while page["next"]:
        page = site.get("posts", limit=4, cursor=page["next"])
        items += page["items"]
    assert sorted(item["id"] for item in items) == [f"p{number:02}" for number in range(25)]
    assert [item["cps"] for item in items] == sorted((item["cps"] for item in items), reverse=True)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("100%", ["a"]),
        ("_", ["b"]),
        ("\u00e9cole SURE", ["a"]),
        ("'; --", []),
        ("/", ["b"]),
        ("\0", []),
        (" ", ["b", "a"]),
    ],
)
def test_a_search_is_for_words_and_never_syntax(site, query, found):
    site.rank([post("a", text="100% sure about the \u00c9cole"), post("b", text="1000 snake_case and/or")])
    if query != "\0":
        assert site.ids("posts", q=query) == found
    else:
        assert site.client.get("/api/posts", params={"q": query}).status_code == 422


def test_posts_are_filtered_by_flag_and_period_and_a_deleted_one_is_gone(site):
    site.rank([post("old", 0, "x"), post("plain", 9 * HOUR), post("new", 9 * HOUR, "y"), post("gone", 9 * HOUR, "y")])
    site.rank([event("delete", 9 * HOUR, id="gone")])
    assert (site.ids("posts", only="flagged"), site.ids("posts", hours=6)) == (["old", "new"], ["plain", "new"])


def test_a_narratives_page_has_its_spread_replies_and_words_as_written(site):
    marked = post("x0", 0, "x", text="The V\u0410CCINE chip")
    marked.score.suspicious_words = ["vaccine"]
    totals = [event("engagement", time, post_id="x0", likes=likes) for time, likes in ((1200, 10), (HOUR, 50))]
    site.rank([marked, post("x1", 1800, "x"), reply("x1", "c", "deny", 2400), reply("x1", "d", "query", 2400), *totals])
    detail = site.get("narratives/x")
    points = [(point["posts"], point["reach"]) for point in detail["spread"]]
    assert [points[minute] for minute in (0, 19, 20, 30, 40, 60)] == [
        (1, 0),
        (1, 0),
        (1, 10),
        (2, 10),
        (2, 12),
        (2, 52),
    ]
    assert (detail["replies"], site.ids("replies", narrative_id="x", stance="deny")) == ({"deny": 1, "query": 1}, ["c"])
    assert site.get("posts", narrative_id="x")["items"][0]["suspicious_words"] == ["V\u0410CCINE"]


def test_alerts_and_rankings_are_the_latest_published(site):
    site.rank([*narrative("x", 3), *narrative("y", 3), feedback("dismiss", of="y")])
    lists = {ranking.list: ranking.model_dump(mode="json") for ranking in site.rank.lists(changed_only=False)}
    assert site.get("rankings", list="priority")["items"] == [lists["priority"]]
    assert [(own["alert_id"], own["revision"]) for own in site.get("alerts")["items"]] == [
        ("alert-y", 2),
        ("alert-x", 1),
    ]
    assert [own["alert_id"] for own in site.get("alerts", standing=True)["items"]] == ["alert-x"]


def test_decisions_are_logged_once_and_export_as_training_data(site, tmp_path):
    site.rank([*narrative("x", 3), *narrative("y", 3)])
    for name, decision in (("x", "confirm"), ("x", "confirm"), ("y", "dismiss")):
        body = {"id": name, "alert_id": f"alert-{name}", "decision": decision, "note": "why"}
        assert site.client.post("/api/feedback", json=body).json()["state"] == f"{decision}ed"
    assert [own["decision"] for own in site.get("reviews")["items"]] == ["dismiss", "confirm"]
    (tmp_path / "training.jsonl").write_bytes(site.client.get("/api/training.jsonl").content)
    examples = read_examples([tmp_path / "training.jsonl"], ReadOptions())
    assert [(own.text, own.misinformation) for own in examples] == [("x by x0", True), ("y by y0", False)]
    assert (site.get("health")["reviews"], site.get("health")["scored"]) == (2, 6)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"alert_id": "alert-none", "decision": "confirm"}', 404, "no such alert"),
        (b'{"decision": "confirm"}', 422, "alert_id or a post_id"),
        (b'{"alert_id": "a", "decision": "maybe"}', 422, "decision"),
        (b'{"alert_id": "a", "decision": "undo", "note": "\\ud800"}', 422, "note"),
        (b"{", 422, "JSON"),
        (b"[" * 60_000, 400, "body"),
        (b" " * 70_000, 413, "bytes"),
    ],
    ids=range(7),
)
def test_bad_feedback_is_refused_with_its_cause(serve, body, status, cause):
    answer = serve().client.post("/api/feedback", content=body, headers={"content-type": "application/json"})
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True)


@pytest.mark.parametrize("cursor", [b"x", b"7", b"[1]", b'["a", "a"]', b"[1.0, 2]", b'[18446744073709551615, "a"]'])
def test_a_cursor_from_elsewhere_is_refused(site, cursor):
    assert site.client.get("/api/posts", params={"cursor": urlsafe_b64encode(cursor).decode()}).status_code == 422


def test_the_export_has_every_row_and_no_formula(site):
    site.rank([post(f"p{number}", text="=1+1 \u00e9") for number in range(501)])
    rows = list(csv.DictReader(io.StringIO(site.client.get("/api/posts.csv").content.decode("utf-8-sig"))))
    assert (len(rows), {row["text"] for row in rows}) == (501, {"'=1+1 \u00e9"})


@given(st.text('=+-@\uff1d;,\t\r\n" a', max_size=8), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whatever_the_spreadsheet_splits_on(text, separator):
    review = ReviewView(time=0, narrative_id="x", post_id=None, decision="undo", reviewer=text, note=text, claim=None)
    rows = csv.reader(io.StringIO("".join(as_csv(ReviewView, [[review]])), newline=""), delimiter=separator)
    assert not any(cell.lstrip().startswith(tuple("=+-@\uff1d")) for row in rows for cell in row)


def test_the_api_describes_itself(serve):
    assert {"/api/alerts", "/api/events", "/api/posts.csv"} <= set(serve().get("openapi.json")["paths"])
