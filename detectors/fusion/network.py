"""The fusion network: an encoder and four branches of cues, fused into one layer under two heads."""

from collections.abc import Collection

import torch
from torch import Tensor, nn

from detectors.arrays import Floats
from detectors.attention import mean_of
from detectors.text.cues import Cues

CUE_COUNT = len(Cues._fields)
SHARED_SIZE = 128


class CueScaler(nn.Module):
    """Min-max scaling, fitted on training data only, and centred so that a typical post's cues are zero."""

    low: Tensor
    factor: Tensor
    centre: Tensor

    def __init__(self) -> None:
        super().__init__()
        for name in ("low", "factor", "centre"):
            self.register_buffer(name, torch.zeros(CUE_COUNT))

    def fit(self, raw: Floats, ignored: Collection[str]) -> None:
        cues = torch.as_tensor(raw, dtype=torch.float32)
        self.low = cues.amin(0)
        span = cues.amax(0) - self.low
        used = (span > 0) & torch.tensor([name not in ignored for name in Cues._fields])
        self.factor = torch.where(used, 1 / span, 0)
        self.centre = ((cues - self.low) * self.factor).mean(0)

    def forward(self, cues: Tensor) -> Tensor:
        return ((cues - self.low) * self.factor).clamp(0, 1) - self.centre


class FusionNetwork(nn.Module):
    def __init__(self, encoder: nn.Module, encoder_size: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.scaler = CueScaler()
        # One linear layer over [semantic; cues], in two parts so that the cues' share can be read off.
        self.from_semantic = nn.Linear(encoder_size, SHARED_SIZE)
        self.from_cues = nn.Linear(CUE_COUNT, SHARED_SIZE, bias=False)
        self.dropout = nn.Dropout(0.1)
        self.classification = nn.Linear(SHARED_SIZE, 1)
        self.propagation = nn.Linear(SHARED_SIZE, 1)

    def forward(self, input_ids: Tensor, attention_mask: Tensor, cues: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """[posts, tokens] twice and raw cues [posts, 27] give the logit [posts], the propagation [posts] and
        what each cue above its typical value adds to the logit [posts, 27].
        """
        return self.fuse(self.semantic(input_ids, attention_mask), cues)

    def semantic(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return mean_of(
            self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state, attention_mask
        )

    def fuse(self, semantic: Tensor, cues: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        scaled = self.scaler(cues)
        shared = torch.relu(self.from_semantic(semantic) + self.from_cues(scaled))
        # With the active units fixed, the logit is linear in the cues.
        slopes = ((shared > 0) * self.classification.weight) @ self.from_cues.weight
        shared = self.dropout(shared)
        return self.classification(shared)[:, 0], self.propagation(shared)[:, 0], slopes * scaled.clamp(min=0)
