"""What the papers' experiments share: splits, scores and the TF-IDF baseline."""

from collections.abc import Collection, Sequence
from random import Random
from typing import TypeVar

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from sklearn.pipeline import make_pipeline, make_union

from benchmarks.report import Figures
from detectors.arrays import Floats
from detectors.training.examples import Example, text_key

SEED = 42
ExampleT = TypeVar("ExampleT", bound=Example)


def stratified(
    examples: Sequence[ExampleT], share: float, excluded: Collection[str] = ()
) -> tuple[list[ExampleT], list[ExampleT]]:
    """The rest, and a random share of each class. Excluded texts fill the share first, and are never in the rest."""
    shuffled = sorted(Random(SEED).sample(examples, len(examples)), key=lambda own: text_key(own.text) not in excluded)
    rest, taken = [], []
    for label in (False, True):
        alike = [example for example in shuffled if example.misinformation is label]
        count = round(share * len(alike))
        taken += alike[:count]
        rest += [example for example in alike[count:] if text_key(example.text) not in excluded]
    return rest, taken


def scores(name: str, examples: Sequence[Example], logits: Floats, shown: Sequence[str]) -> Figures:
    truth, said = [example.misinformation for example in examples], logits > 0
    figures = {
        "accuracy": accuracy_score(truth, said),
        "F1": f1_score(truth, said),
        "macro-F1": f1_score(truth, said, average="macro"),
        "ROC-AUC": roc_auc_score(truth, logits),
    }
    yield from ((f"{name}: {figure}", float(figures[figure])) for figure in shown)


def tf_idf_logits(train: Sequence[str], labels: Sequence[bool], test: Sequence[str]) -> Floats:
    """Logistic regression on words, pairs of words, and runs of characters, which Chinese needs."""
    terms = make_union(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        TfidfVectorizer(analyzer="char", ngram_range=(1, 3), min_df=2, sublinear_tf=True),
    )
    logits: Floats = (
        make_pipeline(terms, LogisticRegression(C=10, solver="liblinear")).fit(train, labels).decision_function(test)
    )
    return logits
