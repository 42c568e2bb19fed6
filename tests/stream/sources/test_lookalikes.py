"""Records that look like something else, and must not be lost for it."""

from pathlib import Path

import pytest

from tests.samples import write_lines

ROWS = ["first post", "second post", "Nice one, post", "fourth, with comma"]


@pytest.mark.parametrize(
    ("lines", "texts"),
    [(["text", *ROWS], ROWS), (["Text", "text,other", "a,1", "b,2"], ["a", "b"]), (["text,other", "post,1"], ["post"])],
)
def test_a_post_is_not_taken_for_the_header_nor_a_title(reading, lines, texts):
    Path("in.csv").write_text("\n".join(lines))
    assert [post.text for post in reading("in.csv").events] == texts


@pytest.mark.parametrize(("record", "text"), [({"id": 1, "body": "own"}, "own"), ({"id": 1, "message": "ok"}, "inner")])
def test_a_post_with_a_list_in_it_is_not_an_apis_envelope(reading, record, text):
    (post,) = reading(write_lines(Path("in.json"), [record | {"items": [{"text": "inner"}]}])).events
    assert post.text == text


def test_replies_nested_in_a_reddit_comment_are_read(reading):
    def listing(name, replies):
        comment = {"id": name, "created_utc": 1_600_000_000, "link_id": "t3_p", "body": "so", "replies": replies}
        return {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": comment}]}}

    found = reading(write_lines(Path("in.json"), [listing("outer", listing("inner", ""))]))
    assert [comment.id for comment in found.events] == ["outer", "inner"]


def test_the_delete_of_an_edited_tweet_is_of_its_post(reading):
    edit = {"id": "2", "text": "b", "edit_history_tweet_ids": ["1", "2"], "created_at": "2024-01-01T00:00:00.000Z"}
    delete = {"delete": {"tweet": {"id": "2", "author_id": "9"}, "event_at": "2024-01-02T00:00:00.000Z"}}
    found = reading(write_lines(Path("in.jsonl"), [{"data": edit}, {"data": delete}]))
    assert [(event.kind, event.id) for event in found.events] == [("post", "1"), ("delete", "1")]
