import pytest

from stream.sources.files import read_files
from stream.sources.identity import identified
from stream.sources.rows import ReadOptions
from tests.samples import write_lines


@pytest.fixture
def receive(tmp_path):
    def receive(*files):
        paths = []
        for number, records in enumerate(files):
            (tmp_path / str(number)).mkdir()
            paths.append(write_lines(tmp_path / str(number) / "in.jsonl", records))
        return list(identified(read_files(paths, ReadOptions())))

    return receive


def test_a_missing_id_comes_from_the_records_place(receive):
    received = receive([{"text": "a"}, {"text": "a", "id": "given"}], [{"text": "a"}])
    assert [record.id for record in received] == ["in.jsonl:1", "given", "in.jsonl(2):1"]
    assert not any(record.repeated_id for record in received)


def test_repeated_ids_are_kept_apart_and_a_reference_means_the_latest(receive):
    comment = {"kind": "comment", "post_id": 1, "text": "c"}
    *posts, reply = receive([{"id": 1, "text": "a"}, {"id": 1, "text": "a"}], [{"id": 1, "text": "b"}, comment])
    assert [(post.id, post.repeated_id) for post in posts] == [
        ("1", False),
        ("1@in.jsonl:2", True),
        ("1@in.jsonl(2):1", True),
    ]
    assert reply.event.post_id == "1@in.jsonl(2):1"


def test_an_edit_keeps_its_posts_id_in_either_order(receive):
    edit, original = {"id": 1, "text": "b", "edited_at": "2024-01-02"}, {"id": 1, "text": "a"}
    assert [record.id for record in receive([edit, original, edit])] == ["1"] * 3


def test_a_deleted_post_that_comes_again_keeps_its_id(receive):
    post = {"id": 1, "text": "a"}
    assert [record.id for record in receive([post, {"kind": "delete", "id": 1}, post])] == ["1"] * 3


def test_a_comment_is_the_same_one_only_if_its_words_are(receive):
    comments = [{"kind": "comment", "post_id": "p", "id": "c", "text": text} for text in ("a", "a", "b")]
    assert [record.id for record in receive(comments)] == ["c", "c", "c@in.jsonl:3"]


def test_a_missing_or_future_time_is_a_step_after_the_row_before(receive):
    times = [None, "2024-01-01T00:00:00Z", None, "2999-01-01T00:00:00Z"]
    received = receive([{"text": "a", "created_at": time} for time in times])
    assert [record.time for record in received] == [0.01, 1704067200, 1704067200.01, 1704067200.02]
    assert [record.future_time for record in received] == [False, False, False, True]


def test_a_delete_reaches_each_copy_of_its_post_and_no_other_holder_of_the_id(receive):
    *posts, first, second = receive([*({"id": "1", "text": text} for text in "aba"), {"kind": "delete", "id": "1"}])
    assert (len(posts), first.id, second.id) == (3, posts[0].id, posts[2].id)
