"""ACIM's two halves. They are apart so that an image is encoded once for all the posts that carry it."""

import torch
from torch import Tensor, nn

from detectors.acim.calm import Calm, put_in_bert, put_in_swin
from detectors.acim.design import AcimOptions, Part
from detectors.attention import Attention, hiding, mean_of

_FUSION_HEADS, _DROPOUT = 8, 0.1
# ImageNet's, on which Swin was trained.
_PIXEL_MEAN, _PIXEL_SPREAD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


class ImageHalf(nn.Module):
    def __init__(self, encoder: nn.Module, size: int, options: AcimOptions) -> None:
        super().__init__()
        self.encoder, self.dropout = encoder, nn.Dropout(_DROPOUT)
        self.to_fusion, self.head = nn.Linear(size, options.fusion_size), _head(size)
        if Part.CALM not in options.without:
            put_in_swin(encoder, options.without)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Bytes [images, 224, 224, 3] give the patches [images, 49, fusion size] and a logit [images]."""
        channels = pixels.permute(0, 3, 1, 2).float()
        mean, spread = (channels.new_tensor(own)[:, None, None] for own in (_PIXEL_MEAN, _PIXEL_SPREAD))
        states = self.encoder(pixel_values=(channels - mean) / spread).last_hidden_state
        return self.to_fusion(self.dropout(states)), self.head(self.dropout(states.mean(1)))[:, 0]


class PostHalf(nn.Module):
    """The text's encoder, and the fusion layer, in which the image's patches are the queries."""

    def __init__(self, encoder: nn.Module, size: int, options: AcimOptions) -> None:
        super().__init__()
        self.encoder, self.dropout, self.head = encoder, nn.Dropout(_DROPOUT), _head(size)
        self.fusion: Calm | None = None
        if Part.CALM not in options.without:
            put_in_bert(encoder, options.without)
        if not {Part.CALM, Part.IMAGES} & set(options.without):
            fused = options.fusion_size
            projections = nn.Linear(fused, fused), nn.Linear(size, fused), nn.Linear(size, fused)
            self.fusion = Calm(Attention(*projections, _FUSION_HEADS), options.without)
            self.fused_head = nn.Sequential(nn.LayerNorm(fused), nn.GELU(), self.dropout, _head(fused))

    def forward(self, input_ids: Tensor, attention_mask: Tensor, patches: Tensor) -> tuple[Tensor, Tensor]:
        """[posts, tokens] twice and [posts, 49, fusion size] give the fusion's logit and the text's: [posts]."""
        states = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        text_logit = self.head(self.dropout(mean_of(states, attention_mask)))[:, 0]
        if self.fusion is None:
            return 0 * patches[:, 0, 0], text_logit
        fused = patches + self.fusion(patches, states, hiding(attention_mask))
        return self.fused_head(fused).mean((1, 2)), text_logit


class AcimNetwork(nn.Module):
    """The logit is the sum of the fusion's, the text's and the image's: one linear classifier over all three."""

    def __init__(self, post: PostHalf, image: ImageHalf | None) -> None:
        super().__init__()
        self.post, self.image = post, image

    def forward(self, input_ids: Tensor, attention_mask: Tensor, pixels: Tensor, owners: Tensor) -> Tensor:
        """`owners` [posts] gives each post's row in `pixels`. Returns the three logits: [3, posts]."""
        if self.image is None:
            patches, image_logit = (torch.zeros(len(owners), *shape, device=owners.device) for shape in ((1, 1), ()))
        else:
            patches, image_logit = (output[owners] for output in self.image(pixels))
        return torch.stack([*self.post(input_ids, attention_mask, patches), image_logit])


def _head(size: int) -> nn.Linear:
    """It starts undecided. With few images, what a random start holds is never trained away."""
    head = nn.Linear(size, 1)
    nn.init.zeros_(head.weight)
    nn.init.zeros_(head.bias)
    return head
