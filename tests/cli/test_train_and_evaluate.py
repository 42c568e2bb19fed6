import json
import os
from pathlib import Path

from tests.pictures import picture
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


def test_ueei_and_acim_are_trained_on_a_users_file_and_evaluated(tocsin, tiny_bert, tiny_swin):
    records = []
    for number, own in enumerate(toy_posts(60)):
        picture(number // 2, (32, 32)).save(f"{number}.png")
        records += [
            own | {"id": number, "images": [f"{number}.png"]},
            {"kind": "comment", "post_id": number, "text": "good"},
        ]
    source, exact = write_lines(Path("in.jsonl"), records), ("--device", "cpu-fp32")
    Path("emotions.json").write_text('{"Good": 0.5}', encoding="utf-8-sig")
    for kind, flags in {"ueei": ("--emotions", "emotions.json"), "acim": ("--image-encoder", tiny_swin)}.items():
        done = tocsin("train", kind, source, "--out", kind, "--encoder", tiny_bert, "--epochs", 1, *flags, *exact)
        assert f"TOCSIN_{kind.upper()}_MODEL={kind}" in done.stdout
        report = json.loads(tocsin("evaluate", source, "--model", kind, "--json", *exact).stdout)
        assert (report["model"][:4], report["files"]["in.jsonl"]["posts"]) == (kind, 60)
    assert json.loads(Path("ueei/model.json").read_text())["options"]["reading"]["emotions"] == {"good": 0.5}


def test_acim_says_why_it_has_no_posts(tocsin):
    source = write_lines(Path("in.jsonl"), toy_posts(4))
    assert "--map images=" in tocsin("evaluate", source, "--detector", "acim", expect=1).stderr
