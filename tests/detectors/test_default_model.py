import random
import re
import shutil
from dataclasses import replace

import pytest
import torch

from detectors.detector import FIRST_TIER, NOT_JUDGED, SECOND_TIER, Detector
from detectors.errors import ModelError
from detectors.first_tier.propagation import Audience
from detectors.inference.device import Device
from detectors.model import DEFAULT_MODEL, Model
from detectors.training.corpora import myth_pairs
from tests.samples import FALSE_CLAIMS, ORDINARY_POSTS

MIXED = [example.text for example in myth_pairs(None)][:300]


def fresh(device=Device.CPU, threshold=None):
    return Detector(Model.load(DEFAULT_MODEL), device, threads=1, threshold=threshold)


@pytest.mark.parametrize("text", FALSE_CLAIMS)
def test_a_known_kind_of_false_claim_is_flagged_with_its_own_words(judge, text):
    (judgement,) = judge(text)
    assert (judgement.flagged, judgement.tier) == (True, SECOND_TIER)
    named = re.findall(r'"(.+?)"', judgement.reasons[1])
    assert named
    assert all(word in text.lower() for word in named)


@pytest.mark.parametrize("text", ORDINARY_POSTS)
def test_chatter_opinion_anger_jokes_and_news_are_not_flagged(judge, text):
    assert not judge(text)[0].flagged


def test_plain_chatter_never_reaches_the_encoder(judge):
    assert judge(ORDINARY_POSTS[0])[0].tier == FIRST_TIER


@pytest.mark.parametrize("text", [*FALSE_CLAIMS, *ORDINARY_POSTS])
def test_links_commas_mentions_and_line_breaks_do_not_move_the_probability(judge, text):
    variants = [
        f"{text} https://t.co/abc",
        text.replace(" ", ", ", 2),
        f"@someone {text}",
        text.replace(" ", "\n\t", 1),
    ]
    assert {judgement.probability for judgement in judge(text, *variants)} == {judge(text)[0].probability}


@pytest.mark.parametrize(
    ("text", "why"),
    [("Las vacunas causan autismo y el gobierno lo sabe", "language (es)"), (" 🙂 https://t.co/a", "no words")],
)
def test_a_post_that_cannot_be_judged_says_why_and_still_has_a_propagation(judge, text, why):
    (judgement,) = judge(text)
    assert (judgement.probability, judgement.flagged, judgement.tier) == (None, False, NOT_JUDGED)
    assert why in judgement.reasons[0]
    assert 0 < judgement.propagation < 1


def test_a_result_depends_on_neither_the_batch_nor_the_cache(judge):
    together = dict(zip(MIXED, judge(*MIXED, using=fresh()), strict=True))
    alone = fresh()
    for text in random.Random(0).sample(MIXED, 60) * 2:
        assert judge(text, using=alone) == [together[text]]


def test_a_repeated_text_is_encoded_once(judge, monkeypatch):
    detector, encoded = fresh(), []
    fusion = detector._fusion
    monkeypatch.setattr(detector, "_fusion", lambda posts: encoded.extend(posts) or fusion(posts))
    judge(FALSE_CLAIMS[0], FALSE_CLAIMS[0] + " https://t.co/a", using=detector)
    judge(FALSE_CLAIMS[0], using=detector)
    assert len(encoded) == 1


@pytest.mark.parametrize(
    "device",
    [
        Device.CPU_FP32,
        pytest.param(Device.CUDA, marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
    ],
)
def test_other_devices_agree_with_int8(judge, device):
    pairs = list(zip(judge(*MIXED), judge(*MIXED, using=fresh(device)), strict=True))
    gaps = [abs((ours.probability or 0) - (theirs.probability or 0)) for ours, theirs in pairs]
    assert 0 < sum(gaps) / len(gaps) < 0.01
    assert sum(ours.flagged != theirs.flagged for ours, theirs in pairs) <= 2


def test_the_threshold_can_be_overridden(judge):
    (default,) = judge(FALSE_CLAIMS[1])
    (strict,) = judge(FALSE_CLAIMS[1], using=fresh(threshold=0.99999))
    assert replace(strict, reasons=[]) == replace(default, flagged=False, reasons=[], words=())


def test_propagation_rises_with_followers_and_levels_off(judge):
    sizes = (10, 1000, 100_000, 10**9, 10**12)
    scores = [judge(ORDINARY_POSTS[0], audience=Audience(size))[0].propagation for size in sizes]
    assert scores[0] < scores[1] < scores[2] <= scores[3] == scores[4] < 1


def test_the_cps_percentile_is_fixed_with_the_model(detector):
    median = detector.model.manifest.cps_quantiles[50]
    assert [detector.model.cps_percentile(cps) for cps in (-99, median, 10**6)] == [0, 50, 100]


def test_the_shipped_files_are_small_and_hold_no_pickle():
    files = list(DEFAULT_MODEL.iterdir())
    assert {file.suffix for file in files} == {".json", ".safetensors"}
    assert sum(file.stat().st_size for file in files) <= 30_000_000


def test_a_damaged_model_is_a_clear_error(tmp_path):
    folder = shutil.copytree(DEFAULT_MODEL, tmp_path / "model")
    (folder / "screen.safetensors").write_bytes(b"half a download")
    with pytest.raises(ModelError, match="damaged"):
        Model.load(folder)
