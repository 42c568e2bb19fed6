"""Model-written posts about banked claims: which are flagged."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.report import Figures
from detectors.detector import Detector
from detectors.pretrained.models import PublicModels
from detectors.training.corpora import lines
from retrieval.bank.matcher import Bank, Matcher
from retrieval.bank.shapes import fact_check_of
from stream.knowledge import public_models
from stream.records.inputs import Post
from stream.records.internal import Origin, Received, Scored
from stream.records.outputs import Score
from stream.settings import Settings
from stream.stages.detect import detect, load_detector
from stream.stages.features import extract_features


def flagged_by_stance() -> Figures:
    """On posts that no rule was written for. The tests have a file of their own."""
    settings, path = Settings(), Path(__file__).with_name("stance_posts.tsv")
    detector = load_detector(settings)
    for name, models in (("no bank", None), ("claims banked", public_models(settings, settings.cores))):
        judged = judged_posts(path, detector, models)
        for label in dict.fromkeys(label for label, _ in judged):
            flags = [score.flagged for own, score in judged if own == label]
            yield f"{name}: flagged of {len(flags)} that are labelled {label}", sum(flags)


def judged_posts(path: Path, detector: Detector, models: PublicModels | None) -> list[tuple[str, Score]]:
    rows = [line.split("\t") for line in lines(path)]
    claims = [text for label, text in rows if label == "claim"]
    labels, texts = zip(*(row for row in rows if row[0] != "claim"), strict=True)
    checks = [fact_check_of({"claim": claim}, "false") for claim in claims]
    matcher = Matcher(Bank(checks, models.embed(claims)), models) if models else None
    return list(zip(labels, scores_of(texts, detector, matcher), strict=True))


def scores_of(texts: Sequence[str], detector: Detector, matcher: Matcher | None) -> list[Score]:
    records = extract_features([Received(Post(text=text), "post", 0, Origin("benchmark", 0)) for text in texts])
    return [record.score for record in detect(detector, records, matcher) if isinstance(record, Scored)]
