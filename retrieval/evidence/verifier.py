"""Checks posts against the index."""

from collections.abc import Collection, Sequence
from functools import cached_property

from detectors.pretrained.models import PublicModels
from retrieval.evidence.queries import Level, rarities, retrieve
from retrieval.evidence.selection import Selector, Sentence
from retrieval.evidence.statements import Statement, StatementFinder
from retrieval.evidence.verdict import Calibration, Reading, finding_of, premise, worth_reading
from retrieval.index.interface import Index
from retrieval.records import Finding


class Verifier:
    def __init__(self, index: Index, models: PublicModels) -> None:
        self._index, self._models = index, models
        self.find_statements, self._select = StatementFinder(), Selector(models)

    def verify(self, texts: Sequence[str]) -> list[Finding]:
        return [finding_of(readings, self._calibration) for readings in self.read(texts)]

    def read(self, texts: Sequence[str]) -> list[list[Reading]]:
        """One for each checkable statement of each text."""
        by_text = self.find_statements(texts)
        statements = [statement for own in by_text for statement in own]
        found = list(zip(statements, self.search(statements), strict=True))
        pairs = [(premise(sentences), own.text) for own, sentences in found if worth_reading(sentences)]
        inferences = iter(self._models.entailment(pairs))
        readings = (Reading(own, best, next(inferences) if worth_reading(best) else None) for own, best in found)
        return [[next(readings) for _ in own] for own in by_text]

    def search(self, statements: Sequence[Statement], levels: Collection[Level] = tuple(Level)) -> list[list[Sentence]]:
        rarity = rarities(self._index, statements)
        return self._select(statements, retrieve(self._index, statements, rarity, levels), rarity)

    @cached_property
    def _calibration(self) -> Calibration:
        return Calibration.shipped()
