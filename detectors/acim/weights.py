"""Builds an ACIM network on its encoders, saves it and loads it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
from tokenizers import Tokenizer
from torch import Tensor

from detectors.acim.calm import require_architecture
from detectors.acim.design import AcimManifest, AcimOptions, Part
from detectors.acim.network import AcimNetwork, ImageHalf, PostHalf
from detectors.images.picture import SIDE
from detectors.inference.batching import collate
from detectors.inference.difference import load_difference, save_difference
from detectors.inference.hub import load_encoder, load_pretrained
from detectors.inference.int8 import Ranges
from detectors.inference.runtimes import Source

_PATCHES = 49


@dataclass(frozen=True)
class Acim:
    network: AcimNetwork
    tokenizer: Tokenizer
    manifest: AcimManifest

    def encoder_weights(self) -> dict[str, Tensor]:
        return {name: own.clone() for name, own in self.network.state_dict().items() if ".encoder." in name}


def untrained(options: AcimOptions, like: AcimManifest | None = None) -> Acim:
    text = load_pretrained(options.encoder, like.encoder.revision if like else None, options.max_tokens)
    require_architecture(text.encoder, "bert")
    image, image_source = None, None
    if Part.IMAGES not in options.without:
        revision = like.image_encoder.revision if like and like.image_encoder else None
        encoder, image_source = load_encoder(options.image_encoder, revision)
        require_architecture(encoder, "swin")
        image = ImageHalf(encoder, encoder.config.hidden_size, options)
    if like:
        text.source.check_same(like.encoder)
        if image_source and like.image_encoder:
            image_source.check_same(like.image_encoder)
    # A folder is recorded by its whole path.
    names = {"encoder": text.source.name, "image_encoder": image_source.name if image_source else ""}
    manifest = AcimManifest(options=options.model_copy(update=names), encoder=text.source, image_encoder=image_source)
    return Acim(AcimNetwork(PostHalf(text.encoder, text.size, options), image), text.tokenizer, manifest)


def save_acim(acim: Acim, ranges: Ranges, path: Path) -> None:
    save_difference(acim.network, untrained(acim.manifest.options, acim.manifest).encoder_weights(), ranges, path)


def half_source(path: Path, manifest: AcimManifest, half: str) -> Source:
    """`half` is "post" or "image"."""
    acim = untrained(manifest.options, manifest)
    ranges = load_difference(acim.network, acim.encoder_weights(), path)
    if acim.network.image:
        # Swin's fused attention cannot be exported.
        cast(Any, acim.network.image.encoder).set_attn_implementation("eager")
    own = {name.removeprefix(f"{half}."): values for name, values in ranges.items() if name.startswith(half)}
    example = {"pixels": np.zeros((2, SIDE, SIDE, 3), np.uint8)}
    if half == "post":
        example = collate([acim.tokenizer.encode(text).ids for text in ("one two three four", "five", "six")])
        example["patches"] = np.zeros((3, _PATCHES, manifest.options.fusion_size), np.float32)
    return Source(acim.network.get_submodule(half), acim.tokenizer, lambda: own, example)
