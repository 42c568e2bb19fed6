"""The loss of section 3.4."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from detectors.acim.calm import Intervention

_MEDIATOR_SHARE, _MARGIN, _TINY = 0.25, 0.1, 1e-8


class Terms(NamedTuple):
    mask: Tensor
    invariance: Tensor
    sparsity: Tensor
    margin: Tensor


_WEIGHTS = (1.0, 0.5, 0.01, 0.1)
_ALIGNMENT_WEIGHT = 1.0


def intervention_terms(intervention: Intervention, mask: Tensor | None = None) -> Terms:
    """Means over heads and real queries. `mask` is [items, tokens], where there is padding."""
    original, counterfactual = intervention
    mask = torch.ones_like(original[:, 0, 0]) if mask is None else mask
    mediators = (mask.sum(1) * _MEDIATOR_SHARE).ceil()[:, None, None, None]
    ranked = counterfactual.topk(int(mediators.max()), -1).values
    mediator_mass = (ranked * (torch.arange(ranked.shape[-1], device=mask.device) < mediators)).sum(-1)

    def mean(values: Tensor) -> Tensor:
        return (values.mean(1) * mask).sum() / mask.sum()

    log_original, log_counterfactual = (original + _TINY).log(), (counterfactual + _TINY).log()
    return Terms(
        mask=mean(-(mediator_mass + _TINY).log()),
        invariance=mean((original * (log_original - log_counterfactual)).sum(-1)),
        # A softmax always has an L1 norm of one, so its entropy stands for sparsity.
        sparsity=mean(-(counterfactual * log_counterfactual).sum(-1)),
        margin=(_MARGIN - mean((counterfactual - original).abs().sum(-1))).relu(),
    )


def alignment(text_logits: Tensor, image_logits: Tensor) -> Tensor:
    """The KL divergence between the two predictions, both ways."""
    return ((text_logits.sigmoid() - image_logits.sigmoid()) * (text_logits - image_logits)).mean()


def total_loss(logits: Tensor, labels: Tensor, encoders: Iterable[Terms], misalignment: Tensor | float) -> Tensor:
    intervention = sum(weight * term for terms in encoders for weight, term in zip(_WEIGHTS, terms, strict=True))
    return functional.binary_cross_entropy_with_logits(logits, labels) + intervention + _ALIGNMENT_WEIGHT * misalignment
