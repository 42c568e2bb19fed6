import json
import os
from pathlib import Path

from tests.samples import ORDINARY_POSTS, read_lines, write_lines
from tests.toy_corpus import toy_posts


def test_a_users_own_model_is_trained_evaluated_and_replayed(tocsin, tiny_encoder, tmp_path):
    own_cache = {"env": os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}}
    train, test = (write_lines(Path(f"{seed}.jsonl"), toy_posts(200, seed)) for seed in (0, 1))
    command = ("train", "fusion", train, "--out", "model", "--encoder", tiny_encoder, "--learning-rate", 0.003)
    assert "--model model" in tocsin(*command, **own_cache).stdout
    assert {file.suffix for file in Path("model").iterdir()} == {".json", ".safetensors"}

    report = json.loads(tocsin("evaluate", test, "--model", "model", "--json", **own_cache).stdout)
    assert report["files"]["1.jsonl"]["macro_f1"] > 0.95

    tocsin("replay", test, "--out", "run", "--model", "model", **own_cache)
    scores = read_lines(Path("run/scores.jsonl"))
    assert sum(score["flagged"] for score in scores) == 200 * report["files"]["1.jsonl"]["flagged"]
    assert {score["model"] for score in scores} == {report["model"]}

    assert "not empty" in tocsin(*command, expect=1, **own_cache).stderr


def test_too_few_posts_is_a_clear_error(tocsin):
    (line,) = tocsin(
        "train", "fusion", write_lines(Path("in.jsonl"), toy_posts(4)), "--out", "model", expect=1
    ).stderr.splitlines()
    assert "too few distinct posts" in line


def test_evaluate_measures_false_alarms_on_unlabelled_posts(tocsin, detector):
    source = write_lines(Path("in.jsonl"), [{"text": text} for text in ORDINARY_POSTS])
    assert "false alarms 0.0000" in " ".join(tocsin("evaluate", source, "--ordinary").stdout.split())
