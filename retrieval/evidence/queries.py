"""Dual-level keyword retrieval, after section 3.3 of the UEEI paper."""

from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from math import log

from more_itertools import roundrobin, unique_everseen

from retrieval.evidence.statements import Statement
from retrieval.index.interface import Index, Passage, Query

_MOST_TERMS, _MOST_SEEDS = 32, 4
_FEW_RESULTS = 5


class Level(StrEnum):
    ENTITY = "entity"
    """For recall: passages with the names, or under a title with them."""
    KEYWORD = "keyword"
    """The entity level's other half: the weightiest words, none of them required."""
    RELATION = "relation"
    """For precision: passages with the subject, predicate and object."""


_LIMITS = {Level.ENTITY: 30, Level.KEYWORD: 60, Level.RELATION: 10}


def rarities(index: Index, statements: Sequence[Statement]) -> dict[str, float]:
    """The inverse document frequency of each of their terms that the index has."""
    terms, size = sorted({term for statement in statements for term in statement.terms}), index.size()
    counts = zip(terms, index.frequencies(terms), strict=True)
    return {term: log(1 + size / count) for term, count in counts if count}


def retrieve(
    index: Index, statements: Sequence[Statement], rarity: Mapping[str, float], levels: Collection[Level] = tuple(Level)
) -> list[list[Passage]]:
    """Each statement's passages, the levels taking turns."""
    queries = {
        (number, level): query
        for number, statement in enumerate(statements)
        for level in levels
        if (query := _query(statement, level, rarity))
    }
    found: dict[tuple[int, Level], list[Passage]] = {key: [] for key in queries}
    while queries:
        for key, passages in zip(queries, index.search(list(queries.values())), strict=True):
            found[key] += passages
        # Seed optimisation: where few passages have every seed, the least important one goes.
        queries = {
            key: query._replace(required=query.required[:-1])
            for key, query in queries.items()
            if len(set(found[key])) < _FEW_RESULTS and len(query.required) > 1
        }
    return [
        list(unique_everseen(roundrobin(*(found.get((number, level), []) for level in levels))))
        for number in range(len(statements))
    ]


def _query(statement: Statement, level: Level, rarity: Mapping[str, float]) -> Query | None:
    def rarest(terms: Sequence[str], count: int) -> list[str]:
        return sorted((term for term in terms if term in rarity), key=lambda term: -rarity[term])[:count]

    scored = rarest(statement.terms, _MOST_TERMS)
    if level is Level.KEYWORD:
        return Query(scored, limit=_LIMITS[level]) if scored else None
    seeds = rarest(statement.entities if level is Level.ENTITY else statement.relation, _MOST_SEEDS)
    in_title = rarest(statement.entities, _MOST_TERMS) if level is Level.ENTITY else []
    return Query(scored, seeds, in_title, _LIMITS[level]) if seeds else None
