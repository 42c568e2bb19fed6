"""From labelled posts to a model folder: both tiers, propagation, calibration and the manifest."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import structlog
import torch
from safetensors.numpy import save
from scipy.sparse import csr_array

from detectors.arrays import Array, Floats
from detectors.detector import obstacle
from detectors.first_tier.ngrams import ngram_counts
from detectors.first_tier.propagation import PropagationModel
from detectors.first_tier.screen import Screen
from detectors.fusion.scorer import FusionScorer, cue_matrix
from detectors.inference.device import Device, resolve_device
from detectors.manifest import Logistic, Manifest
from detectors.model import DEFAULT_MODEL, FUSION_FILE, PROPAGATION_FILE, SCREEN_FILE, Model
from detectors.training import propagation
from detectors.training.calibration import Logits, calibrate
from detectors.training.data import TrainingData
from detectors.training.examples import Example
from detectors.training.folder import check_classes, check_model_folder, finish_model
from detectors.training.fusion import train_fusion
from detectors.training.loop import OnStep
from detectors.training.options import TrainingOptions
from detectors.training.screen import fit_screen

log = structlog.get_logger()

# Of the ordinary posts that the encoder trains on, the share chosen for fooling the first tier. The rest are random.
_HARD_SHARE = 0.5


def train_model(data: TrainingData, options: TrainingOptions, device: Device, out: Path, on_step: OnStep) -> None:
    check_model_folder(out)
    device = resolve_device(device)
    labelled, validation, ordinary, threshold_posts = map(
        _judgeable, (data.labelled, data.validation, data.ordinary, data.threshold_posts)
    )
    check_classes([*labelled, *ordinary], validation)
    out.mkdir(parents=True, exist_ok=True)

    log.info("fitting the first tier", labelled=len(labelled), ordinary=len(ordinary))
    everything = [*labelled, *ordinary]
    screen, unseen_logits = fit_screen(everything, _counts(everything), options.seed)
    spread, propensity = _propagation(data.engagement)

    train = [*labelled, *_selection(ordinary, unseen_logits[len(labelled) :], options)]
    log.info("fine-tuning the encoder", encoder=options.encoder, posts=len(train), device=str(device))
    source = train_fusion(train, _like(train, validation, everything), propensity, options, device, out, on_step)

    # On the path that will serve the model, so that the threshold allows for its rounding.
    log.info("calibrating", validation=len(validation), threshold_posts=len(threshold_posts))
    fusion = FusionScorer(out / FUSION_FILE, source, device, threads=torch.get_num_threads())
    held_out = _logits(threshold_posts, screen, fusion) if threshold_posts else None
    manifest = Manifest(
        name=options.name,
        encoder=source,
        calibration=calibrate(_logits(validation, screen, fusion), held_out, options.false_alarm_limit),
        cps_quantiles=np.percentile([example.features.cps.total for example in everything], range(101))
        .round(3)
        .tolist(),
        propensity=propensity,
    )
    _write_tensors(out / SCREEN_FILE, screen.tensors())
    _write_tensors(out / PROPAGATION_FILE, spread.tensors())
    finish_model(manifest, out)


def _judgeable(examples: Sequence[Example]) -> list[Example]:
    kept = [example for example in examples if not obstacle(example.features)]
    if len(kept) < len(examples):
        log.info("left out posts that have no words or are not in English", left_out=len(examples) - len(kept))
    return kept


def _propagation(examples: Sequence[Example]) -> tuple[PropagationModel, Logistic]:
    if len(examples) < propagation.FEWEST_POSTS or len({example.engagement for example in examples}) < 2:
        log.info("too few engagement counts; keeping the default propagation model", posts=len(examples))
        default = Model.load(DEFAULT_MODEL)
        return default.propagation, default.manifest.propensity
    cues = cue_matrix([example.features for example in examples])
    return propagation.fit_propagation(examples), propagation.fit_propensity(examples, cues)


def _selection(ordinary: Sequence[Example], logits: Floats, options: TrainingOptions) -> list[Example]:
    hardest_first = np.argsort(-logits, kind="stable")
    hard, rest = np.split(hardest_first, [int(options.ordinary_posts * _HARD_SHARE)])
    random = np.random.default_rng(options.seed).permutation(rest)[: options.ordinary_posts - len(hard)]
    return [ordinary[row] for row in sorted(chain(hard, random))]


def _like(train: Sequence[Example], validation: Sequence[Example], everything: Sequence[Example]) -> list[Example]:
    """The validation posts, thinned source by source as the encoder's training posts were."""
    kept, available, seen = (Counter(example.source for example in part) for part in (train, everything, ()))
    total = Counter(example.source for example in validation)
    thinned = []
    for example in validation:
        source = example.source
        seen[source] += 1
        if (seen[source] - 1) * available[source] <= total[source] * kept[source]:
            thinned.append(example)
    return thinned


def _counts(examples: Sequence[Example]) -> csr_array:
    return ngram_counts([example.features.text.words for example in examples])


def _logits(examples: Sequence[Example], screen: Screen, fusion: FusionScorer) -> Logits:
    second = fusion([example.features for example in examples]).logits
    return Logits(examples, np.column_stack([screen.logits(_counts(examples)), second]))


def _write_tensors(path: Path, tensors: dict[str, Array]) -> None:
    path.write_bytes(save({name: np.ascontiguousarray(values) for name, values in tensors.items()}))
