import pytest

from retrieval.evidence.queries import Level, rarities, retrieve
from retrieval.evidence.statements import Statement, StatementFinder
from retrieval.evidence.verifier import Verifier
from retrieval.wikipedia.page import Page
from tests.samples import BRIDGE, PAGES


@pytest.fixture(scope="module")
def statements():
    finder = StatementFinder()
    return lambda text: finder([text])[0]


@pytest.mark.parametrize(
    ("post", "checkable"),
    [
        (
            "Wow. Did you see this? Otters eat urchins. I love my garden so much! https://t.co/x",
            ["Otters eat urchins."],
        ),
        ("Otters eat urchins. They also crack clams.", ["Otters eat urchins. They also crack clams."]),
        ("Richard I spoke four languages.", ["Richard I spoke four languages."]),
        ("Las nutrias comen erizos de mar todos los días del año.", []),
        ("", []),
    ],
)
def test_only_checkable_sentences_are_picked(statements, post, checkable):
    assert [statement.text for statement in statements(post)] == checkable


def test_entities_and_the_relation_come_from_the_parse(statements):
    (statement,) = statements("Marie Curie quickly discovered pure radium in Paris.")
    assert set(statement.entities) == {"mari", "curi", "pari"}
    assert set(statement.relation) == {"curi", "discov", "radium", "pari"}


def test_seeds_are_dropped_commonest_first_until_there_are_results(index, add):
    add([Page("A", "Radium glows."), Page("B", "Paris is large.\nParis is old."), Page("C", "Nothing else.")])
    statement = Statement("", ["radium", "pari", "unheard"], [], ["pari", "radium", "unheard"])
    (found,) = retrieve(index, [statement], rarities(index, [statement]), [Level.RELATION])
    assert [passage.text for passage in found] == ["Radium glows."]


def test_verdicts_rest_on_attributed_sentences_and_abstain_off_topic(index, add, models):
    add([Page(**page) for page in PAGES])
    refuted, supported, partly, *abstained = Verifier(index, models).verify([
        BRIDGE["claim"],
        "Sea otters crack shellfish with stones.",
        f"Sea otters crack shellfish with stones. {BRIDGE['claim']}",
        "The Brooklyn Bridge was painted green by the mayor.",
        "Bananas are never grown in Iceland.",
        "I had a lovely day",
        '* OR terms:"',
    ])  # fmt: skip
    assert [finding.verdict for finding in (refuted, supported, partly)] == ["refuted", "supported", "refuted"]
    best = refuted.evidence[0]
    assert (best.section, best.url, best.revised, best.decisive) == ("Earthquakes", PAGES[0]["url"], "2024-01-02", True)
    assert best.text in refuted.reason
    assert [(own.verdict, own.verdict_probability) for own in abstained] == [("not_enough_evidence", None)] * 4
    assert not any(sentence.decisive for finding in abstained for sentence in finding.evidence)
