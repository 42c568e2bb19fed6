"""What the papers' experiments share: splits, scores and the TF-IDF baseline."""

from collections.abc import Collection, Sequence
from random import Random

from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from benchmarks.report import Figures
from detectors.arrays import Floats
from detectors.training.examples import Example, text_key

SEED = 42
Fields = Sequence[Sequence[str]]
"""Each field's text for every post."""


def stratified(
    examples: Sequence[Example], share: float, excluded: Collection[str] = ()
) -> tuple[list[Example], list[Example]]:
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


def tf_idf_logits(train: Fields, labels: Sequence[bool], test: Fields) -> Floats:
    """Logistic regression on each field's words, pairs of words, and runs of characters, which Chinese needs."""
    blocks = []
    for fitted_on, tested_on in zip(train, test, strict=True):
        for analyzer, sizes in (("word", (1, 2)), ("char", (1, 3))) if any(fitted_on) else ():
            terms = TfidfVectorizer(analyzer=analyzer, ngram_range=sizes, min_df=2, sublinear_tf=True)
            blocks.append((terms.fit_transform(fitted_on), terms.transform(tested_on)))
    known, unknown = map(hstack, zip(*blocks, strict=True))
    logits: Floats = LogisticRegression(C=10, solver="liblinear").fit(known, labels).decision_function(unknown)
    return logits
