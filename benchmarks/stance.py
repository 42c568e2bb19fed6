"""Model-written posts about banked claims: which are flagged."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks.report import Figures
from detectors.detector import Detector
from detectors.pretrained.models import PublicModels
from detectors.training.corpora import lines
from retrieval.bank.confirmed import ConfirmedPosts
from retrieval.bank.matcher import Bank, Matcher
from retrieval.bank.shapes import fact_check_of
from retrieval.bank.stance import StanceReader
from retrieval.records import FactCheck
from retrieval.sketches import Sketcher
from stream.knowledge import load_sketcher, public_models
from stream.records.inputs import Post
from stream.records.internal import Origin, Received, Scored
from stream.records.outputs import Score
from stream.settings import Settings
from stream.stages.detect import Teller, detect, load_detector
from stream.stages.features import extract_features

Banking = Callable[[list[FactCheck]], list[Teller]]


def flagged_by_stance() -> Figures:
    """On posts that no rule was written for. The tests have a file of their own."""
    settings, path = Settings(), Path(__file__).with_name("stance_posts.tsv")
    detector, models = load_detector(settings), public_models(settings, settings.cores)
    banks: dict[str, Banking] = {
        "no bank": lambda _: [],
        "claims banked": partial(banked, models),
        "claims confirmed as posts": partial(confirmed, models, load_sketcher(settings, settings.cores, detector)),
    }
    for name, bank in banks.items():
        judged = judged_posts(path, detector, bank)
        for label in dict.fromkeys(label for label, _ in judged):
            flags = [score.flagged for own, score in judged if own == label]
            yield f"{name}: flagged of {len(flags)} that are labelled {label}", sum(flags)


def banked(models: PublicModels, checks: list[FactCheck]) -> list[Teller]:
    return [Matcher(Bank(checks), models.embed([check.claim for check in checks]), models)]


def confirmed(models: PublicModels, sketcher: Sketcher, checks: list[FactCheck]) -> list[Teller]:
    posts = [check.model_copy(update={"alert_id": "alert", "post_id": "post"}) for check in checks]
    return [ConfirmedPosts(posts, sketcher, StanceReader(models))]


def judged_posts(path: Path, detector: Detector, bank: Banking) -> list[tuple[str, Score]]:
    rows = [line.split("\t") for line in lines(path)]
    claims = [text for label, text in rows if label == "claim"]
    labels, texts = zip(*(row for row in rows if row[0] != "claim"), strict=True)
    checks = [fact_check_of({"claim": claim}, "false") for claim in claims]
    return list(zip(labels, scores_of(texts, detector, bank(checks)), strict=True))


def scores_of(texts: Sequence[str], detector: Detector, tellers: Sequence[Teller]) -> list[Score]:
    records = extract_features([Received(Post(text=text), "post", 0, Origin("benchmark", 0)) for text in texts])
    return [record.score for record in detect(detector, records, tellers) if isinstance(record, Scored)]
