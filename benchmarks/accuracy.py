"""The default model on posts that it was neither trained nor calibrated on, and int8 beside fp32."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from benchmarks.report import Figures
from benchmarks.traffic import Traffic
from detectors.inference.device import Device
from detectors.kinds import Kind
from detectors.training import corpora
from detectors.training.default import excluded_keys
from detectors.training.examples import Example, distinct, text_key
from stream.evaluation import load_candidate
from stream.settings import Settings
from stream.stages.detect import load_detector

_SHOWN = ("posts", "macro_f1", "recall", "false_alarms", "calibration_error", "second_tier", "propagation_spearman")
_AGREEMENT_POSTS = 4000


def accuracy(data: Path, excluded: Sequence[Path]) -> Figures:
    keys = excluded_keys(excluded)
    partly_held_out = chain(corpora.monkeypox(data), corpora.antivax(data), corpora.ordinary(data, "health_news"))
    held_out = distinct(example for example in partly_held_out if text_key(example.text) in keys)
    examples = [*corpora.constraint(data, corpora.CONSTRAINT_FILES[2:]), *ordinary_test_posts(data), *held_out]
    for source, metrics in load_candidate(Kind.FUSION, Settings()).by_source(examples).items():
        yield from ((f"{source}: {name}", value) for name in _SHOWN if (value := getattr(metrics, name)) is not None)


def agreement(traffic: Traffic) -> Figures:
    """On health posts alone, where decisions are closest."""
    posts = [Example(text, False, "health") for text in traffic.texts(_AGREEMENT_POSTS, health_share=1)]
    features, audiences = [post.features for post in posts], [post.audience for post in posts]
    int8, fp32 = (
        load_detector(Settings(device=device)).judge(features, audiences) for device in (Device.CPU, Device.CPU_FP32)
    )
    pairs = list(zip(int8, fp32, strict=True))
    yield "int8 and fp32: same decision", sum(ours.flagged == theirs.flagged for ours, theirs in pairs) / len(pairs)


def ordinary_test_posts(data: Path) -> list[Example]:
    reddit = corpora.table(data / "goemotions" / "test.tsv", fieldnames=["text"], delimiter="\t")
    worthiness = corpora.table(data / "checkthat_worthiness" / "CT22_english_1B_claim_train.tsv", delimiter="\t")
    ordinary = {
        "goemotions": [row["text"] for row in reddit],
        "tweeteval everyday": corpora.lines(data / "tweeteval" / "sentiment" / "val_text.txt"),
        "tweeteval political": corpora.lines(data / "tweeteval" / "sentiment" / "test_text.txt"),
        "checkthat without a claim": [row["tweet_text"] for row in worthiness if row["class_label"] == "0"],
    }
    return [Example(text, False, source) for source, texts in ordinary.items() for text in texts]
