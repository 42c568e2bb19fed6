"""The trained part of UEEI."""

from torch import Tensor, nn

from detectors.ueei.coherence import Coherence, SyntheticInference
from detectors.ueei.conflict import Conflict, ConflictDiscovery, Parsed
from detectors.ueei.design import Part, UeeiOptions
from detectors.ueei.layers import InputEncoding, Sequence


class UeeiNetwork(nn.Module):
    def __init__(self, encoder_size: int, options: UeeiOptions) -> None:
        super().__init__()
        size, dropout, self._without = options.size, options.dropout, options.without
        self.tokens = InputEncoding(encoder_size, size, options.blocks, dropout)
        self.viewpoints = InputEncoding(encoder_size + 1, size, options.blocks, dropout)
        self.conflict = ConflictDiscovery(size, dropout, graphs=options.reading.english)
        self.coherence, self.inference = Coherence(size), SyntheticInference(size, dropout)
        self.classifier = nn.Sequential(nn.LayerNorm(size), nn.Dropout(dropout), nn.Linear(size, 1))

    def forward(
        self,
        title_mask: Tensor,
        content: Tensor,
        content_mask: Tensor,
        content_emotion: Tensor,
        content_heads: Tensor,
        viewpoints: Tensor,
        viewpoints_mask: Tensor,
        comments: Tensor,
        comments_mask: Tensor,
        comments_emotion: Tensor,
        comments_heads: Tensor,
        evidence: Tensor,
        evidence_mask: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Padded views give the logit [threads], and weights for the content's, viewpoints' and evidence's rows."""
        post, found = self.tokens(content, content_mask), self.tokens(evidence, evidence_mask)
        conflict = Conflict(post, content_mask, viewpoints_mask)
        if Part.HCD not in self._without:
            conflict = self.conflict(
                Sequence(post.states[:, : title_mask.shape[1]], title_mask),
                Parsed(post, content_emotion, content_heads),
                self.viewpoints(viewpoints, viewpoints_mask),
                Parsed(self.tokens(comments, comments_mask), comments_emotion, comments_heads),
            )
        if Part.MCI in self._without:
            inferred, evidence_weights = conflict.suspicious.mean() + found.mean(), evidence_mask
        else:
            coherent, evidence_weights = self.coherence(conflict.suspicious, found)
            inferred = self.inference(coherent, conflict.suspicious, found)
        return self.classifier(inferred)[:, 0], conflict.content_weights, conflict.viewpoint_weights, evidence_weights
