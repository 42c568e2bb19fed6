"""Evidence for many posts at a fraction of the cost of verifying them, to train and measure UEEI."""

from collections.abc import Sequence

from detectors.pretrained.models import PublicModels
from detectors.training.views import EvidenceSource
from retrieval.evidence.queries import rarities, retrieve
from retrieval.evidence.selection import Effort, Selector
from retrieval.evidence.statements import StatementFinder
from retrieval.index.interface import Index

_EFFORT = Effort(embedded=3, read=2, least_coverage=0.35)
_OPENING_CHARACTERS, _PASSAGES = 300, 12


def brief_evidence(index: Index, models: PublicModels) -> EvidenceSource:
    """For the main statement of each post's opening."""
    find_statements, select = StatementFinder(), Selector(models, _EFFORT)

    def find(texts: Sequence[str]) -> list[list[str]]:
        by_text = find_statements([text[:_OPENING_CHARACTERS] for text in texts])
        statements = [own[0] for own in by_text if own]
        rarity = rarities(index, statements)
        found = iter(select(statements, [own[:_PASSAGES] for own in retrieve(index, statements, rarity)], rarity))
        return [[sentence.titled for sentence in next(found)] if own else [] for own in by_text]

    return EvidenceSource(f"{index.live_generation()} {index.size()}", find)
