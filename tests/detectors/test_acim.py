import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from detectors.acim import scorer
from detectors.acim.calm import Calm, Intervention, first_layer
from detectors.acim.design import AcimOptions, Part
from detectors.acim.losses import Terms, alignment, intervention_terms, total_loss
from detectors.acim.scorer import DEFAULT_ACIM, AcimScorer
from detectors.acim.weights import untrained
from detectors.arrays import sigmoid
from detectors.attention import Attention
from detectors.errors import ModelError, TrainingError
from detectors.images.picture import picture_of
from detectors.inference.device import Device
from detectors.text.features import features_of
from detectors.training.acim import Pairs, fill_dictionaries, fit_acim, pair_logits, save_weights
from detectors.training.context_models import train_acim
from detectors.training.examples import Example, split_by_picture
from detectors.training.folder import finish_model
from detectors.ueei.examiner import DEFAULT_UEEI
from tests.pictures import picture
from tests.samples import FALSE_CLAIMS
from tests.toy_corpus import toy_posts

PICTURES = [picture_of(picture(seed)) for seed in range(4)]
POSTS = [Example(own["text"], own["label"] == "fake", "toy", pictures=(PICTURES[0],)) for own in toy_posts(20)]


@pytest.fixture
def options(tiny_bert, tiny_swin):
    shape = {"encoder": str(tiny_bert), "image_encoder": str(tiny_swin), "fusion_size": 16}
    return AcimOptions(**shape, epochs=12, patience=12, posts_an_image=20, head_learning_rate=0.05)


def calm(*without):
    torch.manual_seed(0)
    layer = Calm(Attention(nn.Linear(8, 8), nn.Linear(8, 8), nn.Linear(8, 8), 2), without)
    nn.init.normal_(layer.merge.weight)
    layer.dictionary.normal_()
    return layer


@pytest.mark.parametrize(
    ("without", "heard"), [((), (True, True)), ([Part.ISA], (False, True)), ([Part.CSA], (True, False))]
)
def test_one_branch_reads_the_sample_and_the_other_the_dictionary(without, heard):
    layer, queries, keys = calm(*without), torch.randn(1, 3, 8), torch.randn(1, 5, 8)
    before, other_sample = layer(queries, keys), layer(queries, keys + 1)
    layer.dictionary += 1
    assert (not torch.equal(before, other_sample), not torch.equal(before, layer(queries, keys))) == heard


def test_the_branches_share_their_parameters():
    in_sample, cross_sample, queries = calm(Part.CSA), calm(Part.ISA), torch.randn(1, 3, 8)
    assert torch.allclose(in_sample(queries, cross_sample.dictionary[None]), cross_sample(queries, queries))
    assert len(list(calm().parameters())) == len(list(in_sample.parameters()))


def test_calm_is_in_both_first_layers_and_starts_as_the_attention_that_it_replaces(options):
    plain, causal = (untrained(options.model_copy(update={"without": own})) for own in ((Part.CALM,), ()))
    inputs = {name: torch.from_numpy(own) for name, own in Pairs(POSTS, plain).inputs([0, 1, 2]).items()}
    given = {"post": (inputs["input_ids"], inputs["attention_mask"]), "image": (torch.randn(1, 3, 224, 224),)}
    assert not inputs["attention_mask"].all()
    for half, arguments in given.items():
        encoders = [own.network.get_submodule(half).encoder.eval() for own in (plain, causal)]
        assert [first_layer(own) is None for own in encoders] == [True, False]
        assert torch.allclose(*(own(*arguments).last_hidden_state for own in encoders), atol=1e-4)


def test_the_three_dictionaries_come_from_training_posts_and_stay_fixed(options, tmp_path):
    torch.manual_seed(options.seed)
    fresh = untrained(options)
    fill_dictionaries(fresh.network, Pairs(POSTS, fresh).sample(99), options.seed)
    other = [replace(own, pictures=(PICTURES[1],)) for own in POSTS]
    trained = fit_acim(
        POSTS, other, options.model_copy(update={"epochs": 2}), Device.CPU_FP32, tmp_path, lambda *_: None
    )
    before, after = (
        [own.dictionary for own in acim.network.modules() if isinstance(own, Calm)] for acim in (fresh, trained)
    )
    assert [(len(one), bool(one.any()), torch.equal(one, two)) for one, two in zip(before, after, strict=True)] == [
        (64, True, True)
    ] * 3


def test_each_loss_term_has_its_value():
    even, sharp = torch.full((1, 1, 4, 4), 0.25), torch.tensor([0.7, 0.1, 0.1, 0.1]).expand(1, 1, 4, 4)
    assert intervention_terms(Intervention(even, even)) == pytest.approx((math.log(4), 0, math.log(4), 0.1), abs=1e-5)
    divergence = (math.log(0.25 / 0.7) + 3 * math.log(2.5)) / 4
    expected = (-math.log(0.7), divergence, -0.7 * math.log(0.7) - 0.3 * math.log(0.1), 0)
    assert intervention_terms(Intervention(even, sharp)) == pytest.approx(expected, abs=1e-5)
    padded = Intervention(*(nn.functional.pad(own, (0, 4, 0, 4)) for own in (even, sharp)))
    assert intervention_terms(padded, torch.tensor([[1] * 4 + [0] * 4])) == pytest.approx(expected, abs=1e-5)

    text, image = (torch.distributions.Bernoulli(logits=torch.tensor([own])) for own in (1.0, -2.0))
    both_ways = torch.distributions.kl_divergence(text, image) + torch.distributions.kl_divergence(image, text)
    assert torch.allclose(alignment(text.logits, image.logits), both_ways)
    total = total_loss(torch.zeros(1), torch.ones(1), [Terms(*torch.tensor([1.0, 10, 100, 1000]))] * 2, 0.25)
    assert float(total) == pytest.approx(math.log(2) + 2 * (1 + 5 + 1 + 100) + 0.25)


def test_a_batch_holds_each_image_once_and_few_of_its_posts(options):
    pairs = Pairs(
        [*POSTS, replace(POSTS[0], pictures=tuple(PICTURES))],
        untrained(options.model_copy(update={"posts_an_image": 3})),
    )
    (rows,) = pairs.batches(0)
    assert (len(rows), len(pairs.inputs(rows)["pixels"])) == (6, 4)


def test_no_image_is_on_both_sides_of_the_split():
    sides = split_by_picture([replace(own, pictures=(b"%d" % number,)) for own in POSTS for number in range(30)])
    assert sorted(own for side in sides for own in {post.pictures for post in side}) == sorted(
        (b"%d" % n,) for n in range(30)
    )
    assert all(sides)


@pytest.mark.parametrize("telling", ["text", "image"])
def test_it_overfits_and_survives_saving_and_loading(options, tmp_path, telling):
    posts = (
        POSTS
        if telling == "text"
        else [replace(own, text="table", pictures=(PICTURES[own.misinformation],)) for own in POSTS]
    )
    options = options.model_copy(update={"tune_encoders": True, "learning_rate": 0.003, "epochs": 25, "patience": 25})
    trained = fit_acim(posts, posts, options, Device.CPU_FP32, tmp_path / "model", lambda *_: None)
    before = sigmoid(pair_logits(trained, posts))
    save_weights(trained, posts, tmp_path / "model")
    finish_model(trained.manifest, tmp_path / "model")
    after = AcimScorer(tmp_path / "model", Device.CPU_FP32, 1)(
        [own.features for own in posts], [own.pictures for own in posts]
    )
    assert after == pytest.approx(before, abs=0.02)
    assert (after > 0.5).tolist() == [own.misinformation for own in posts]


def test_a_post_that_shares_an_image_with_validation_is_not_trained_on(options, tmp_path):
    train = [replace(own, pictures=(PICTURES[1], PICTURES[0])) for own in POSTS]
    with pytest.raises(TrainingError, match="0 are misinformation and 0 are not"):
        train_acim(train, POSTS, options, Device.CPU_FP32, tmp_path / "model", lambda *_: None)


def test_an_encoder_that_cannot_take_calm_is_named(options, tiny_encoder):
    with pytest.raises(ModelError, match="this one is a distilbert"):
        untrained(options.model_copy(update={"encoder": str(tiny_encoder)}))


def test_each_distinct_image_is_encoded_once_and_int8_agrees_with_fp32(acim, monkeypatch):
    decoded, pixels_of = [], scorer.pixels_of
    monkeypatch.setattr(scorer, "pixels_of", lambda pictures: decoded.extend(pictures) or pixels_of(pictures))
    score, posts = AcimScorer(DEFAULT_ACIM, Device.CPU, 1), [features_of(FALSE_CLAIMS[0])] * 3
    pictures = [PICTURES[:1], PICTURES[1:2], PICTURES[:2]]
    first, second, both = found = score(posts, pictures)
    assert (both, first != second) == (max(first, second), True)
    assert np.array_equal(score(posts, pictures), found)
    assert decoded == PICTURES[:2]
    assert AcimScorer(DEFAULT_ACIM, Device.CPU_FP32, 1)(posts, pictures) == pytest.approx(found, abs=0.1)


@pytest.mark.parametrize("folder", [DEFAULT_ACIM, DEFAULT_UEEI])
def test_a_shipped_model_is_small(folder):
    assert 0 < sum(own.stat().st_size for own in folder.iterdir()) < 25_000_000


def test_another_kind_of_model_is_refused():
    with pytest.raises(ModelError, match="not from `tocsin train acim`"):
        AcimScorer(DEFAULT_UEEI, Device.CPU, 1)
