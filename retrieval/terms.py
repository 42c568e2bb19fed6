"""Text as search terms. Every index is given these, so all rank alike and no text is ever query syntax."""

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

_STOP_WORDS = """a about after again all also am an and any are as at be because been before being both but by can could
    d did didn do does doesn doing don down during each for from had has have having he her here hers herself him
    himself his how i if in into is isn it its itself just ll m me more most my no nor not of off on once only or other
    our out over own re s same she should so some such t than that the their them then there these they this those
    through to too under until up ve very was wasn we were what when where which while who whom why will with would you
    your"""
_LONGEST_TERM = 40

_ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(_LONGEST_TERM))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.custom_stopword(_STOP_WORDS.split()))
    .filter(Filter.stemmer("english"))
    .build()
)


def terms_of(text: str) -> list[str]:
    """Stems in lower case, without accents or stop words."""
    return _ANALYZER.analyze(text)


def share_of_terms(text: str, other: str) -> float:
    """How many of the text's terms the other has."""
    terms = set(terms_of(text))
    return len(terms.intersection(terms_of(other))) / max(1, len(terms))
