import pytest

from stream.errors import SourceError
from stream.sources.labelled import read_examples
from stream.sources.rows import ReadOptions
from tests.samples import write_lines


def read(tmp_path, labels, *named, **fields):
    path = write_lines(tmp_path / "in.jsonl", [{"text": "a", "label": label, **fields} for label in labels])
    return read_examples([path], ReadOptions(), named)


@pytest.mark.parametrize(("labels", "named"), [(["Fake", "REAL"], ()), ([0, 1], ("0",)), ([True, False], ("true",))])
def test_labels_are_read(tmp_path, labels, named):
    assert [example.misinformation for example in read(tmp_path, labels, *named)] == [True, False]


@pytest.mark.parametrize(
    ("labels", "named", "message"),
    [
        ([0, 1], (), "--misinformation"),
        (["true", "false"], (), "--misinformation"),
        ([0, 1], ("fake",), "no post has the label fake"),
        (["fake", None], (), "line 2: no label"),
    ],
)
def test_the_meaning_of_a_label_is_never_guessed(tmp_path, labels, named, message):
    with pytest.raises(SourceError, match=message):
        read(tmp_path, labels, *named)


def test_engagement_is_the_sum_of_the_counts(tmp_path):
    assert read(tmp_path, ["fake"], retweet_count="2", like_count=3)[0].engagement == 5
    assert read(tmp_path, ["fake"])[0].engagement is None


def test_a_known_corpus_keeps_its_meaning_beside_a_file_with_the_opposite_one(tmp_path):
    (known := tmp_path / "known.csv").write_text("number,text,binary_class,ternary_class\n1,a,1,1\n2,b,0,9\n")
    own = write_lines(tmp_path / "own.jsonl", [{"text": "c", "label": label} for label in (0, 1)])
    assert [post.misinformation for post in read_examples([known, own], ReadOptions(), ["0"])] == [True, False] * 2
    assert [post.misinformation for post in read_examples([known], ReadOptions(), ["1"])] == [True, False]
    with pytest.raises(SourceError, match="no post has the label 0"):
        read_examples([known], ReadOptions(), ["0"])


def test_a_folder_is_one_source_and_its_comments_find_their_post_oldest_first(tmp_path):
    (folder := tmp_path / "corpus").mkdir()
    comments = [
        {"kind": "comment", "post_id": "b", "text": str(day), "created_at": f"2024-01-0{day}"} for day in (2, 1)
    ]
    write_lines(folder / "a.jsonl", [{"id": "a", "text": "a", "label": "fake"}, *comments])
    write_lines(folder / "b.jsonl", [{"id": "b", "text": "b", "label": "real"}])
    found = read_examples([folder], ReadOptions())
    assert [(post.source, post.comments) for post in found] == [("corpus", ()), ("corpus", ("1", "2"))]


def test_posts_that_share_an_id_keep_their_own_files_comments(tmp_path):
    paths = [
        write_lines(
            tmp_path / name, [{"id": 1, "text": "a", "label": name}, {"kind": "comment", "post_id": 1, "text": name}]
        )
        for name in ("fake", "real")
    ]
    assert [post.comments for post in read_examples(paths, ReadOptions())] == [("fake",), ("real",)]
