"""Both back ends pass the same tests. Elasticsearch is a real server, with TLS and a password."""

import re

import pytest

from retrieval.errors import InputError, NoIndexError, SearchError
from retrieval.index import building, spool
from retrieval.index.interface import Passage, Query
from retrieval.terms import terms_of
from retrieval.wikipedia.page import Page
from stream.knowledge import open_index
from stream.settings import Settings

OTTERS = Page(
    "Sea otter",
    "Otters float in kelp.\n== Diet ==\nThey crack urchins on stones.\n== References ==\n=== Books ===\nA monograph",
    "https://example.org/otter",
    "2024-01-02T00:00:00Z",
)
KELP = Page("Kelp", "Kelp is a brown seaweed. Urchins graze on kelp, and on more kelp.\nIt grows in cold water.")


def texts(index, words, **options):
    return [passage.text for passage in index.search([Query(terms_of(words), **options)])[0]]


def numbered(count, word):
    return [Page(f"Page {number}", f"The {word} is here.") for number in range(count)]


def test_without_an_index_the_error_names_the_command(index):
    for read in (index.size, lambda: texts(index, "otter")):
        with pytest.raises(NoIndexError, match="tocsin index add"):
            read()


def test_a_passage_keeps_its_attribution_and_appendices_are_dropped(index, add):
    counts = add([OTTERS, None, KELP])
    assert (counts.articles, counts.passages, counts.left_out, index.size()) == (2, 4, 1, 4)
    expected = Passage("Sea otter", "Diet", "They crack urchins on stones.", OTTERS.url, OTTERS.revised)
    assert index.search([Query(terms_of("cracking a stone")), Query(["monograph"]), Query([])]) == [[expected], [], []]
    assert index.frequencies(["kelp", "urchin", "walrus"]) == [3, 2, 0]


def test_terms_can_be_required_and_can_count_again_in_the_title(index, add):
    add([OTTERS, KELP])
    assert texts(index, "urchins")[0].startswith("They crack")
    assert texts(index, "urchins", in_title=["kelp"])[0].startswith("Kelp is")
    assert texts(index, "urchins stones", required=["otter", "kelp"]) == ["Otters float in kelp."]
    assert len(texts(index, "kelp", limit=2)) == 2


def test_text_is_never_query_syntax(index, add):
    add([OTTERS, KELP])
    assert texts(index, '-float AND NOT terms:* OR "{}[]()~^\\ \0 /.*/') == ["Otters float in kelp."]


def test_a_page_added_again_replaces_all_its_passages(index, add):
    add([OTTERS, KELP])
    assert add([Page("Sea_otter", "First draft."), Page("Sea otter", "Otters sleep afloat.")]).repeated == 1
    assert (texts(index, "otter"), index.size()) == (["Otters sleep afloat."], 3)


def test_a_rebuild_is_unseen_until_it_is_whole(index, add):
    add([OTTERS])
    seen = []
    add([KELP], rebuild=True, on_progress=lambda *_: seen.append(texts(index, "urchins")))
    assert seen == [["They crack urchins on stones."]]
    assert (texts(index, "otter"), index.size(), len(index.generations())) == ([], 2, 1)


@pytest.mark.parametrize("rebuild", [False, True])
def test_a_fault_late_in_the_input_changes_nothing(index, add, monkeypatch, tmp_path, rebuild):
    def truncated():
        yield from [Page("Sea otter", "Replaced."), *numbered(40, "walrus")]
        raise InputError("cut short")

    monkeypatch.setattr(spool, "_CHUNK_PAGES", 2)
    add([OTTERS])
    for pages in (truncated(), [None]):
        with pytest.raises(InputError):
            add(pages, rebuild=rebuild)
    assert (index.size(), texts(index, "walrus replaced")) == (2, [])
    assert not list(tmp_path.glob("jobs/*/"))


@pytest.mark.parametrize("rebuild", [False, True])
def test_an_interrupted_job_resumes_in_either_half(index, add, monkeypatch, rebuild):
    def interrupted():
        yield from numbered(7, "walrus")
        raise KeyboardInterrupt

    def interrupt_at_the_fourth(added, _):
        if added == 4:
            raise KeyboardInterrupt

    add([OTTERS])
    monkeypatch.setattr(spool, "_CHUNK_PAGES", 2)
    monkeypatch.setattr(building, "_CHUNKS_A_COMMIT", 3)
    with pytest.raises(KeyboardInterrupt):
        add(interrupted(), "job", rebuild)
    with pytest.raises(KeyboardInterrupt):
        add(numbered(10, "narwhal"), "job", rebuild, on_progress=interrupt_at_the_fourth)
    assert add(iter(()), "job", rebuild).articles == 10
    # The first three chunks were not cut up again.
    assert (len(texts(index, "walrus")), len(texts(index, "narwhal"))) == (6, 4)
    assert index.size() == (10 if rebuild else 12)


@pytest.mark.parametrize(
    ("wrong", "complaint"), [("password", "401.*credentials"), ("key", "401.*credentials"), ("authority", "reach.*TLS")]
)
def test_wrong_credentials_are_named_but_not_shown(secure_search, wrong, complaint):
    changed = {
        "password": {"elasticsearch": re.sub("//.*@", "//tocsin:s3cret%40@", secure_search["elasticsearch"])},
        "key": {"elasticsearch_api_key": "czNjcmV0OnMzY3JldA=="},
        "authority": {"elasticsearch_ca_file": None},
    }[wrong]
    with pytest.raises(SearchError, match=complaint) as caught:
        open_index(Settings(**secure_search | changed)).size()
    assert not re.search("@|s3cret|czNj", str(caught.value))
