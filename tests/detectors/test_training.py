import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

from detectors.detector import Judgement
from detectors.errors import ModelError, TrainingError
from detectors.first_tier.ngrams import ngram_counts
from detectors.first_tier.propagation import Audience
from detectors.fusion.scorer import FusionScorer
from detectors.inference.device import Device
from detectors.manifest import Logistic
from detectors.metrics import measure
from detectors.model import FUSION_FILE
from detectors.training import loop
from detectors.training.calibration import Logits, calibrate
from detectors.training.data import user_data
from detectors.training.examples import Example, text_key
from detectors.training.fusion import train_fusion
from detectors.training.loop import CHECKPOINT_FILE
from detectors.training.options import TrainingOptions
from detectors.training.propagation import fit_propagation
from detectors.training.screen import fit_screen
from tests.toy_corpus import toy_posts

NO_PROPENSITY = Logistic(weights=[0] * 27, bias=-9)


def examples(count, seed=0, source="toy"):
    return [Example(post["text"], post["label"] == "fake", source) for post in toy_posts(count, seed)]


@pytest.fixture
def train(tiny_encoder, tmp_path):
    def train(folder, on_step=lambda *_: None, posts=None, validation=None, **options):
        (tmp_path / folder).mkdir(exist_ok=True)
        options = TrainingOptions(**{"encoder": str(tiny_encoder), "learning_rate": 3e-3, "batch_size": 8, **options})
        parts = (posts or examples(160), validation or examples(40, seed=1))
        source = train_fusion(*parts, NO_PROPENSITY, options, Device.CPU, tmp_path / folder, on_step)
        return tmp_path / folder / FUSION_FILE, source

    return train


def test_both_heads_learn_and_survive_saving(train):
    posts = [replace(post, engagement=99 * post.misinformation) for post in examples(160)]
    weights, source = train("model", posts=posts, validation=posts[:40], epochs=8)
    unseen = examples(60, seed=2)
    outputs = FusionScorer(weights, source, Device.CPU_FP32, 1)([post.features for post in unseen])
    labels = [post.misinformation for post in unseen]
    assert (outputs.logits > 0).tolist() == labels
    assert (outputs.propagation > 0.5).tolist() == labels
    assert not any("embeddings" in name for name in load_file(weights))


def test_a_model_refuses_an_encoder_that_has_changed(train):
    weights, source = train("model", epochs=1)
    with pytest.raises(ModelError, match="not the one"):
        FusionScorer(weights, source.model_copy(update={"checksum": "other"}), Device.CPU_FP32, 1)


def stop_at(step):
    def on_step(done, _):
        if done == step:
            raise KeyboardInterrupt

    return on_step


@pytest.mark.parametrize("step", [1, 20, 27])
def test_a_resumed_run_ends_exactly_like_an_unbroken_one(train, monkeypatch, step):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    with pytest.raises(KeyboardInterrupt):
        train("broken", stop_at(step), epochs=2)
    steps = []
    resumed, _ = train("broken", lambda done, _: steps.append(done), epochs=2)
    assert steps[0] == step + 1
    assert resumed.read_bytes() == train("unbroken", epochs=2)[0].read_bytes()


def test_a_checkpoint_is_not_resumed_on_other_data(train):
    train("model", epochs=1)
    with pytest.raises(TrainingError, match="other examples"):
        train("model", posts=examples(160, seed=5), epochs=1)


def test_training_stops_early_when_validation_gets_worse(train):
    contrary = [replace(post, misinformation=not post.misinformation) for post in examples(40, seed=1)]
    steps = []
    train("model", lambda done, _: steps.append(done), validation=contrary, epochs=10, patience=2)
    assert steps[-1] == 3 * 20


def test_the_encoder_unfreezes_from_the_top(train, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    moved = []

    def note(done, _):
        saved = load_file(tmp_path / "model" / CHECKPOINT_FILE)
        names = [f"encoder.transformer.layer.{depth}.ffn.lin1.weight" for depth in (0, 1)]
        moved.append(tuple(bool((saved[f"current/{name}"] != saved[f"best/{name}"]).any()) for name in names))
        stop_at(7)(done, _)

    with pytest.raises(KeyboardInterrupt):
        train("model", note, epochs=5)
    assert list(dict.fromkeys(moved)) == [(False, False), (False, True), (True, True)]


def test_the_screen_follows_corpora_that_contradict_each_other():
    def marked(posts, word, flip):
        return [replace(post, text=f"{word} {post.text}", misinformation=post.misinformation != flip) for post in posts]

    def both(seed):
        return marked(examples(300, seed, "north"), "north", False) + marked(
            examples(300, seed + 1, "south"), "south", True
        )

    def counts(posts):
        return ngram_counts([post.features.text.words for post in posts])

    screen, _ = fit_screen(both(0), counts(both(0)), seed=0)
    assert np.mean((screen.logits(counts(both(7))) > 0) == [post.misinformation for post in both(7)]) > 0.95


def test_propagation_learns_from_followers_and_words():
    rng = random.Random(0)
    posts = [replace(post, audience=Audience(int(10 ** rng.uniform(1, 5)))) for post in examples(600)]
    model = fit_propagation(
        [replace(p, engagement=p.audience.followers // 100 * (1 + 9 * p.misinformation)) for p in posts]
    )

    def predict(text, followers):
        post = Example(text, False, "toy").features
        return model.predict([post], ngram_counts([post.text.words]), [Audience(followers)])[0]

    assert predict("the old hammer is a ladder", 100) < predict("the old hammer is a ladder", 10_000)
    assert predict("the old hammer is a ladder", None) < predict("the old apple is a banana", None)


def test_calibration_recovers_true_odds_and_holds_each_ordinary_source_to_the_limit():
    rng = np.random.default_rng(0)
    true_logits = rng.normal(0, 3, 4000)
    labels = rng.random(4000) < 1 / (1 + np.exp(-true_logits))
    overconfident = np.column_stack([true_logits + rng.normal(0, 1, 4000), 4 * true_logits + 2])
    validation = Logits([Example("", bool(label), "toy") for label in labels], overconfident)
    calibration = calibrate(validation, None, 0.01)
    assert calibration.second_tier.probabilities(np.array([[0, 2], [2, 10]])) == pytest.approx([0.5, 0.88], abs=0.03)
    assert 0.4 < calibration.threshold < 0.6

    ordinary = Logits(
        [Example("", False, "calm" if row < 3000 else "angry") for row in range(4000)], overconfident - [4, 16]
    )
    ordinary.values[:3000] -= 99
    strict = calibrate(validation, ordinary, 0.01)
    assert 0.005 < np.mean(strict.second_tier.probabilities(ordinary.values[3000:]) >= strict.threshold) <= 0.01


@given(*[st.lists(st.sampled_from(["a", "A!", "b", "b https://t.co/1", *"cdefghij"]), max_size=12)] * 4)
def test_no_text_is_both_trained_on_and_held_out(labelled, validation, ordinary, threshold_posts):
    data = user_data(
        *(
            [Example(text, False, "toy", 1) for text in part]
            for part in (labelled, validation, ordinary, threshold_posts)
        )
    )
    trained = {text_key(post.text) for post in (*data.labelled, *data.ordinary, *data.engagement)}
    assert not trained & {text_key(post.text) for post in (*data.validation, *data.threshold_posts)}


def test_metrics_on_a_case_worked_by_hand():
    truth = [
        Example("", label, "toy", count) for label, count in zip([True, True, False, False], [9, 5, 2, 0], strict=True)
    ]
    said = [(0.9, True, 0.4), (None, False, 0.3), (0.2, False, 0.2), (0.1, False, 0.1)]
    metrics = measure(truth, [Judgement(probability, flagged, 1, [], spread) for probability, flagged, spread in said])
    assert (metrics.precision, metrics.recall, metrics.false_alarms, metrics.not_judged) == (1, 0.5, 0, 1)
    assert metrics.macro_f1 == pytest.approx((2 / 3 + 4 / 5) / 2)
    assert metrics.calibration_error == pytest.approx((0.1 + 1 + 0.2 + 0.1) / 4)
    assert metrics.propagation_spearman == pytest.approx(1)
