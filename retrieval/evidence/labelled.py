"""Public claims with verdicts and gold sentences, and the pages that those sentences make."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from detectors.training.corpora import json_lines
from retrieval.records import Verdict
from retrieval.wikipedia.page import Page

_VERDICTS: dict[str, Verdict] = {
    "SUPPORTS": "supported",
    "REFUTES": "refuted",
    "NOT_ENOUGH_INFO": "not_enough_evidence",
}


class LabelledClaim(NamedTuple):
    source: str
    text: str
    verdict: Verdict | None
    """None where the evidence is disputed."""
    gold: list[str]
    sentences: list[tuple[str, str]]
    """Every title and sentence that the corpus gives with it, gold or not."""


def labelled_claims(data: Path) -> Iterator[LabelledClaim]:
    for row in json_lines(data / "climate_fever" / "climate-fever.jsonl"):
        gold = [own["evidence"] for own in row["evidences"] if own["evidence_label"] != "NOT_ENOUGH_INFO"]
        sentences = [(own["article"], own["evidence"]) for own in row["evidences"]]
        yield LabelledClaim("climate_fever", row["claim"], _VERDICTS.get(row["claim_label"]), gold, sentences)
    for row in json_lines(data / "fool_me_twice" / "dev.jsonl"):
        gold = [own["text"] for own in row["gold_evidence"]]
        sentences = [(row["wikipedia_page"], own["text"]) for own in row["gold_evidence"] + row["retrieved_evidence"]]
        yield LabelledClaim("fool_me_twice", row["text"], _VERDICTS[row["label"]], gold, sentences)


def pages_of(claims: list[LabelledClaim]) -> list[Page]:
    """In alphabetical order, so that a sentence's place does not say whether it is gold."""
    by_title = defaultdict(set)
    for title, sentence in (pair for claim in claims for pair in claim.sentences):
        by_title[title].add(sentence)
    return [Page(title, "\n".join(sorted(sentences))) for title, sentences in sorted(by_title.items())]
