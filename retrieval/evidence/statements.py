"""Picks the sentences of a post that can be checked, and reads their entities and relation from a parse."""

from collections.abc import Sequence
from typing import NamedTuple

from more_itertools import unique_everseen
from spacy.tokens import Doc, Span, Token

from detectors.text.cleaning import clean
from detectors.text.language import ENGLISH, detected_language
from detectors.text.syntax import spacy_pipeline
from retrieval.sentences import sentences_of
from retrieval.terms import terms_of

_SENTENCES_READ, _STATEMENTS_A_POST = 30, 3
_FEWEST_TERMS = 2
_PERSONAL = {"i", "you", "u", "me", "my", "your", "im"}
_STANDS_FOR_SOMETHING = {"he", "she", "it", "they", "this", "that", "these", "those", "his", "her", "its", "their"}
_SUBJECTS = ("nsubj", "nsubjpass", "csubj", "expl")
_OBJECTS = ("dobj", "attr", "acomp", "oprd", "dative")
_NUMBERS = ("CARDINAL", "ORDINAL", "DATE", "TIME", "PERCENT", "QUANTITY", "MONEY")


class Statement(NamedTuple):
    text: str
    terms: list[str]
    entities: list[str]
    """Terms of its names or, without any, of its noun phrases."""
    relation: list[str]
    """Terms of its subject, predicate and object."""


class StatementFinder:
    def __init__(self) -> None:
        self._parse = spacy_pipeline(tagger_only=False).pipe

    def __call__(self, texts: Sequence[str]) -> list[list[Statement]]:
        sentences = [_sentences(text) for text in texts]
        parses = iter(self._parse(sentence for own in sentences for sentence in own))
        return [_statements([next(parses) for _ in own]) for own in sentences]


def _sentences(text: str) -> list[str]:
    cleaned = clean(text)
    if detected_language(cleaned) != ENGLISH:
        return []
    lines = (clean(line).prose.replace("#", "") for line in text.splitlines()[: 4 * _SENTENCES_READ])
    return list(unique_everseen(sentence for line in lines for sentence in sentences_of(line)))[:_SENTENCES_READ]


def _statements(parses: list[Doc]) -> list[Statement]:
    statements: list[Statement] = []
    for parse in filter(_is_checkable, parses):
        statement = _statement(parse)
        if statements and parse[0].lower_ in _STANDS_FOR_SOMETHING:
            # "It also causes cancer" means nothing without the sentence before.
            before = statements.pop()
            statement = Statement(
                f"{before.text} {statement.text}",
                _distinct(before.terms + statement.terms),
                _distinct(before.entities + statement.entities),
                before.relation,
            )
        statements.append(statement)
    return sorted(statements, key=lambda own: -len(own.entities) - len(own.terms))[:_STATEMENTS_A_POST]


def _is_checkable(parse: Doc) -> bool:
    """Not a question, an order, a fragment or a remark about the writer or the reader."""
    if parse.text.rstrip("\"'\u201d)!").endswith("?") or len(terms_of(parse.text)) < _FEWEST_TERMS:
        return False
    # The "I" of "Richard I" is no pronoun.
    subjects = [
        token for token in parse if token.dep_ in _SUBJECTS and not (token.text == "I" and _follows_name(token))
    ]
    # The parser misses the verb of many headlines, so length can stand in for it.
    return any(token.lower_ not in _PERSONAL for token in subjects) if subjects else len(terms_of(parse.text)) > 3


def _follows_name(token: Token) -> bool:
    return token.i > 0 and token.nbor(-1).pos_ in ("PROPN", "NOUN") and token.nbor(-1).is_title


def _statement(parse: Doc) -> Statement:
    names = [entity for entity in parse.ents if entity.label_ not in _NUMBERS]
    entities = _terms([*names, *(token for token in parse if token.pos_ == "PROPN")]) or _terms(list(parse.noun_chunks))
    verb = max((sentence.root for sentence in parse.sents), key=lambda root: root.n_lefts + root.n_rights)
    arguments = [child for child in verb.children if child.dep_ in _SUBJECTS + _OBJECTS]
    arguments += [noun for child in verb.children if child.dep_ in ("prep", "agent") for noun in child.children]
    return Statement(parse.text, _distinct(terms_of(parse.text)), entities, _terms([verb, *arguments]))


def _terms(parts: Sequence[Span | Token]) -> list[str]:
    return _distinct([term for part in parts for term in terms_of(part.text)])


def _distinct(terms: list[str]) -> list[str]:
    return list(dict.fromkeys(terms))
