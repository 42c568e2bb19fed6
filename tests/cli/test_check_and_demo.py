import json

import pytest

from stream.cli.display import print_rows
from tests.samples import FALSE_CLAIMS, ORDINARY_POSTS

pytestmark = pytest.mark.usefixtures("detector")


def test_check_explains_a_flagged_text(tocsin):
    printed = tocsin("check", FALSE_CLAIMS[0]).stdout
    assert printed.split()[:2] == ["Result", "flagged"]
    assert '"depopulation"' in printed


def test_check_reads_standard_input_and_prints_json(tocsin, judge):
    score = json.loads(tocsin("check", "-", "--json", input=ORDINARY_POSTS[0]).stdout)
    assert (score["flagged"], score["probability"]) == (False, judge(ORDINARY_POSTS[0])[0].probability)


def test_check_refuses_a_text_past_the_limit(tocsin):
    (line,) = tocsin("check", "-", input="a" * 100_001, expect=1).stderr.splitlines()
    assert "at most 100000 characters" in line


def test_the_demo_prints_its_alerts_with_evidence_and_leaves_the_users_bank_and_index_alone(tocsin, tmp_path):
    printed = tocsin("demo", "--no-serve").stdout
    assert (printed.count("ALERT"), "invented" in printed) == (5, True)
    assert all(words in " ".join(printed.split()) for words in ("Sample Checks", '(sample page)" contradicts it'))
    assert list(tmp_path.iterdir()) == []


def test_a_posts_text_is_never_markup_or_terminal_codes(capsys):
    print_rows([("Claim", "[bold]a[/] \x1b[2Jb :smile:")])
    assert capsys.readouterr().out.strip() == "Claim  [bold]a[/]  [2Jb :smile:"
