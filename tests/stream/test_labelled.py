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
