"""From labelled posts to the folder of a UEEI or an ACIM model."""

import shutil
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from detectors.acim.design import AcimOptions
from detectors.inference.device import Device
from detectors.inference.hub import load_encoder
from detectors.metrics import Metrics, measure_probabilities
from detectors.saved import WEIGHTS_FILE
from detectors.training import context_corpora, corpora
from detectors.training.acim import fit_acim, save_weights
from detectors.training.examples import Example, distinct, split, split_by_picture, text_key
from detectors.training.folder import VIEWS_FOLDER, check_classes, check_model_folder, finish_model
from detectors.training.loop import OnStep
from detectors.training.ueei import fit_ueei
from detectors.training.views import NO_EVIDENCE, EvidenceSource, Views
from detectors.ueei.design import Part, UeeiOptions
from detectors.ueei.weights import save_ueei

_VALIDATION_SHARE = 0.15
_DEFAULT_SAMPLES = {"health_news": 500, "goemotions": 500, "argument": 300, "health_talk": 300, "pandemic_opinion": 300}
_DEFAULT_HEALTH_POSTS = 1000


def train_ueei(
    train: Sequence[Example],
    validation: Sequence[Example],
    options: UeeiOptions,
    evidence: EvidenceSource,
    device: Device,
    out: Path,
    on_step: OnStep,
) -> Metrics:
    """Returns its figures on the validation posts."""
    check_model_folder(out)
    train, validation = (train, validation) if validation else split(train, _VALIDATION_SHARE)
    train, validation = distinct(train, (text_key(own.text) for own in validation)), distinct(validation)
    check_classes(train, validation)
    _, source = load_encoder(options.reading.encoder, options.reading.encoder_revision)
    # A folder has no revision, but its compiled form must change when it does.
    pinned = {"encoder": source.name, "encoder_revision": source.revision or source.checksum}
    without = (*options.without, Part.EX3) if evidence is NO_EVIDENCE else options.without
    options = options.model_copy(update={"reading": options.reading.model_copy(update=pinned), "without": without})
    views = Views(out / VIEWS_FOLDER, options.reading, evidence, device)
    trained = fit_ueei(views.cached(train, on_step), views.cached(validation, on_step), options, device, out, on_step)
    save_ueei(trained.network, trained.wording, out / WEIGHTS_FILE)
    shutil.rmtree(out / VIEWS_FOLDER)
    finish_model(trained.manifest, out)
    return measure_probabilities(validation, trained.validated, trained.validated >= trained.manifest.threshold)


def train_acim(
    train: Sequence[Example],
    validation: Sequence[Example],
    options: AcimOptions,
    device: Device,
    out: Path,
    on_step: OnStep,
) -> list[Example]:
    """Every post needs a picture. Returns the posts that it was validated on."""
    check_model_folder(out)
    train, validation = (train, validation) if validation else split_by_picture(train)
    held_out = {picture for own in validation for picture in own.pictures}
    train = [own for own in train if held_out.isdisjoint(own.pictures)]
    check_classes(train, validation)
    acim = fit_acim(train, validation, options, device, out, on_step)
    save_weights(acim, train, out)
    finish_model(acim.manifest, out)
    return list(validation)


def default_ueei_posts(data: Path, excluded: Collection[str]) -> list[Example]:
    """Threads, articles, health claims, and ordinary posts. The last two lose their corpora's tell-tale marks."""
    samples = [(corpora.ordinary(data, source), count) for source, count in _DEFAULT_SAMPLES.items()]
    samples += [(list(read(data)), _DEFAULT_HEALTH_POSTS) for read in (corpora.constraint, corpora.antivax)]
    short = [own for posts, count in samples for own in Random(0).sample(distinct(posts, excluded), count)]
    long = [*context_corpora.pheme(data, true_rumours=False), *context_corpora.politifact(data)]
    return [*distinct(long, excluded), *(replace(own, text=own.features.text.plain) for own in short)]
