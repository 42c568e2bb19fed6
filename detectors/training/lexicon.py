"""Builds the word table that stands in for spaCy's tagger."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from detectors.text.cleaning import clean
from detectors.text.lexicon import ending
from detectors.text.syntax import spacy_pipeline

_FEWEST_TEXTS = 4
_FEWEST_FOR_ENDING = 10


def write_lexicon(english_texts: Iterable[str], path: Path) -> None:
    """Writes each common word, and each common ending of the rare ones, with its percentage of adjective tags."""
    uses: Counter[str] = Counter()
    as_adjective: Counter[str] = Counter()
    texts_with: Counter[str] = Counter()
    cleaned = ((text.prose, text.words) for text in map(clean, english_texts))
    for doc, words in spacy_pipeline().pipe(cleaned, as_tuples=True, batch_size=256):
        uses.update(words)
        texts_with.update(set(words))
        as_adjective.update(token.lower_ for token in doc if token.pos_ == "ADJ")
    entries = {word for word, texts in texts_with.items() if texts >= _FEWEST_TEXTS and _is_english_spelling(word)}
    for word in [word for word in uses if word not in entries and _is_english_spelling(word)]:
        uses[ending(word)] += uses[word]
        as_adjective[ending(word)] += as_adjective[word]
        if uses[ending(word)] >= _FEWEST_FOR_ENDING:
            entries.add(ending(word))
    lines = (f"{entry}\t{min(100, round(100 * as_adjective[entry] / uses[entry]))}\n" for entry in sorted(entries))
    path.write_text("".join(lines), encoding="utf-8")


def _is_english_spelling(word: str) -> bool:
    return word.isascii() and word.replace("'", "").isalpha()
