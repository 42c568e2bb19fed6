from dataclasses import replace

import numpy as np
import pytest

from detectors.inference.device import Device
from detectors.training.context_models import train_ueei
from detectors.training.examples import Example
from detectors.training.ueei import fit_ueei, network_logits
from detectors.training.views import NO_EVIDENCE, EvidenceSource, Views, threads_of
from detectors.ueei.design import Part, Reading, UeeiOptions
from detectors.ueei.examiner import DEFAULT_UEEI, Examiner
from detectors.ueei.thread import Thread
from tests.samples import FALSE_CLAIMS, ORDINARY_POSTS
from tests.toy_corpus import FILLER, toy_posts

TOY = toy_posts(24)
# The posts are alike. Only their comments, or only their evidence, give the label.
BARE = [
    Example(f"{FILLER[number // 2]} table {number}", own["label"] == "fake", "toy") for number, own in enumerate(TOY)
]
COMMENTED = [replace(own, comments=("apple lemon" if own.misinformation else "hammer brush", "good")) for own in BARE]
TELLING = EvidenceSource("toy", lambda texts: [["hammer", "apple"][int(own.split()[-1]) % 2 :][:1] for own in texts])
TRUTH = [own.misinformation for own in BARE]


@pytest.fixture
def options(tiny_encoder):
    reading = Reading(encoder=str(tiny_encoder), english=False)
    return UeeiOptions(reading=reading, size=24, dropout=0, epochs=15, patience=15, batch_size=12, learning_rate=0.01)


@pytest.mark.parametrize(
    ("examples", "evidence", "without", "learns"),
    [
        (COMMENTED, NO_EVIDENCE, (), True),
        (COMMENTED, NO_EVIDENCE, (Part.HCD,), False),
        (BARE, TELLING, (), True),
        (BARE, TELLING, (Part.MCI,), True),
        (BARE, TELLING, (Part.EX3,), False),
    ],
)
def test_it_overfits_by_comments_or_evidence_unless_that_layer_is_gone(
    options, tmp_path, examples, evidence, without, learns
):
    options = options.model_copy(update={"without": without})
    threads = Views(tmp_path, options.reading, evidence, Device.CPU_FP32).cached(examples)
    network = fit_ueei(threads, threads, options, Device.CPU_FP32, tmp_path, lambda *_: None).network
    assert ((network_logits(network, threads, options) > 0).tolist() == TRUTH) == learns


def test_it_survives_saving_and_loading(options, tmp_path):
    train, validation, device = COMMENTED[:18], COMMENTED[18:], Device.CPU_FP32
    views = Views(tmp_path, options.reading, TELLING, device)
    trained = fit_ueei(views.cached(train), views.cached(validation), options, device, tmp_path, lambda *_: None)
    before = trained.blended(network_logits(trained.network, views.cached(COMMENTED), options), COMMENTED)
    train_ueei(train, validation, options, TELLING, device, tmp_path / "model", lambda *_: None)
    assert sorted(own.name for own in (tmp_path / "model").iterdir()) == ["model.json", "weights.safetensors"]
    after = [own.probability for own in Examiner(tmp_path / "model", device, 1)(threads_of(COMMENTED, TELLING))]
    assert after == pytest.approx(1 / (1 + np.exp(-before)), abs=0.01)
    assert [probability > 0.5 for probability in after] == TRUTH


def test_what_it_never_saw_in_training_is_not_read(options, tmp_path):
    train_ueei(
        BARE[:18],
        BARE[18:],
        options.model_copy(update={"epochs": 1}),
        NO_EVIDENCE,
        Device.CPU_FP32,
        tmp_path / "m",
        lambda *_: None,
    )
    bare, full = Examiner(tmp_path / "m", Device.CPU_FP32, 1)([Thread("table"), Thread("table", ["apple"], ["lemon"])])
    assert (full.probability, full.voices, full.evidence) == (pytest.approx(bare.probability, abs=2e-4), [], [])


DOUBTS = ["this is fake, there is no source", "source? this is fake news", "my cat likes warm milk"]
THREADS = [
    Thread(f"Garlic cure\n{FALSE_CLAIMS[1]}", DOUBTS, ["Garlic: It does not cure any virus.", "Otter: It eats crabs."]),
    Thread(FALSE_CLAIMS[0]),
    Thread("", ["", "?"], [""]),
    Thread("word " * 20_000, ["so long " * 5000] * 300, ["many " * 999] * 5),
    Thread("\u8fd9\u662f\u8c23\u8a00" * 50, ["\U0001f600"]),
    *map(Thread, ORDINARY_POSTS),
]


def test_the_shipped_model_explains_itself_and_does_without_any_part(examiner):
    full, bare, empty, *_ = examiner(THREADS)
    assert full.fragments[0] in f"Garlic cure {FALSE_CLAIMS[1]}"
    assert sorted((own.comment == 2, round(own.share, 2)) for own in full.voices) == [(False, 0.67), (True, 0.33)]
    assert sum(weight for _, weight in full.evidence) == pytest.approx(1, abs=0.01)
    assert (bare.probability > 0.5, bare.voices, bare.evidence, empty.fragments) == (True, [], [], [])


def test_its_result_depends_on_neither_company_nor_precision(examiner):
    together = [own.probability for own in examiner(THREADS)]
    assert [examiner([own])[0].probability for own in THREADS] == pytest.approx(together, abs=1e-3)
    exact = Examiner(DEFAULT_UEEI, Device.CPU_FP32, 1)(THREADS)
    assert [own.probability for own in exact] == pytest.approx(together, abs=0.1)
