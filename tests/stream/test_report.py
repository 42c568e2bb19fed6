"""The report and the comparison, on runs whose figures can be worked out by hand."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from stream.errors import SourceError
from stream.report.comparison import compare
from stream.report.options import Budget, ReportOptions
from stream.report.page import write_report
from stream.report.results import open_results
from tests.ranked import HOUR, event, feedback
from tests.replayed import replay, scored

MARKUP = "</td><img src=x onerror=\"document.title='owned'\"><script>document.title='owned'</script> {{ 7 * 7 }}"
CLAIMS = {"dam": (0.99, 0.95, 0.9, 0.6), "cure": (0.98, 0.8, 0.7), "joke": (0.97, 0.65, 0.6)}


def traffic(threshold=0.5):
    """Seven false posts in two narratives, three sound ones in a third, one miss and nine sound posts passed."""
    records = [
        scored(
            f"{claim}{n}", own, n * 600, claim if own >= threshold else None, label="ok" if claim == "joke" else "fake"
        )
        for claim, probabilities in CLAIMS.items()
        for n, own in enumerate(probabilities)
    ]
    records += [scored(f"sound{n}", 0.05, HOUR + n, label="OK ") for n in range(9)]
    return [*sorted(records, key=lambda own: own.received.time), scored("missed", 0.15, 2 * HOUR, label="fake")]


def reported(folder, records, **options):
    return write_report(replay(folder, records), ReportOptions(**options))


def test_the_figures_for_labels_are_right(tmp_path):
    findings = reported(tmp_path, traffic())
    labelled = findings.labelled
    assert (labelled.false, labelled.sound, labelled.rates.precision, labelled.rates.recall) == (8, 12, 0.7, 7 / 8)
    assert labelled.rates.rare_precision == pytest.approx(0.01 * 7 / 8 / (0.01 * 7 / 8 + 0.99 * 3 / 12))
    assert labelled.curve[:3] == [(1 / 8, 1), (2 / 8, 1), (2 / 8, 2 / 3)]
    assert labelled.calibration[:2] == [pytest.approx((0.05, 0, 9)), (0.15, 1, 1)]
    assert [own.id for own in (*labelled.false_alarms, *labelled.misses)] == ["joke0", "joke1", "joke2", "missed"]
    alerts = labelled.alerts
    assert (alerts.false, alerts.sound, alerts.false_posts_covered, alerts.delays) == (2, 1, 7, [1200, 1200])
    counts = {name: sum(own) for name, own in findings.volume.counts.items()}
    assert counts == {"flagged": 10, "passed": 10, "responses": 0, "alerts": 3}
    assert [(own.posts, own.verdict) for own in findings.narratives] == [(4, "refuted"), (3, "refuted"), (3, "refuted")]


def test_no_false_alarm_among_few_posts_does_not_promise_precision(tmp_path):
    rates = reported(tmp_path, traffic(0.98)).labelled.rates
    assert (rates.rare_precision, rates.rare_precision_at_worst < 0.05) == (1, True)


@pytest.mark.parametrize(("budget", "threshold"), [("3", 0.5), ("2/day", 0.6001), ("1", 0.7001), ("0/hour", 0.9001)])
def test_the_recommended_threshold_is_the_lowest_that_meets_the_budget(tmp_path, budget, threshold):
    advice = reported(tmp_path / "run", traffic(), budget=Budget.parse(budget)).advice
    assert advice.threshold == threshold
    assert reported(tmp_path / "advised", traffic(threshold)).summary.alerts == advice.allowed


def test_no_threshold_is_recommended_against_a_confirmed_alert(tmp_path):
    advice = reported(tmp_path, [*traffic(), feedback("confirm", post_id="missed")], budget=Budget(0)).advice
    assert (advice.threshold, "No threshold" in advice.text) == (None, True)


def test_a_row_without_a_time_does_not_stretch_the_run_back_to_1970(tmp_path):
    # `scored` counts from this time.
    start = 10**9
    times = (0.01 - start, 0, 60)
    findings = reported(
        tmp_path,
        [scored(f"p{time}", 0.9, time, "dam", label="fake") for time in times]
        + [scored("ok", 0.1, times[2], label="ok")],
    )
    assert (findings.span, findings.labelled.alerts.delays) == ((start, start + 60), [])


def test_a_budget_grows_with_the_length_of_the_run():
    assert [Budget.parse(own).over(36 * HOUR) for own in ("10", "10/hour", "10/day", "10/week")] == [10, 360, 15, 10]


def test_unclear_labels_are_named_and_not_guessed(tmp_path):
    findings = reported(tmp_path, [scored("a", 0.9, claim="x", label=1), scored("b", 0.1, label="0.0")])
    assert (findings.labelled, "'0', '1'" in findings.labels_note) == (None, True)
    assert write_report(tmp_path, ReportOptions(["0"])).labelled.rates.recall == 0


@pytest.mark.parametrize(("labels", "false"), [(["fake", "real"], ["fake"]), (["fake", "real", 0, 1], ["1", "fake"])])
def test_a_known_corpus_keeps_the_meaning_of_its_labels(tmp_path, labels, false):
    records = [scored(str(label), 0.1, label=label) for label in labels]
    assert reported(tmp_path, records, misinformation=["1"]).labelled.false_labels == false


@pytest.mark.parametrize(
    "records",
    [[], [event("delete", id="a")], [scored("a", None)], [scored("a", None, label="fake")], traffic()[-2:-1]],
)
def test_a_run_with_next_to_nothing_has_a_report(tmp_path, records):
    reported(tmp_path, records, budget=Budget(1))
    assert "Posts scored" in (tmp_path / "report.html").read_text()


def test_a_deleted_posts_text_is_nowhere_in_the_folder(tmp_path):
    reported(tmp_path, [*traffic(), event("delete", 10**9 + 3 * HOUR, id="joke0")])
    kept = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert (b"joke by joke0" in kept, b"joke by joke1" in (tmp_path / "report.html").read_bytes()) == (False, True)


def test_the_page_shows_text_as_text_loads_nothing_and_fits_a_phone(tmp_path):
    hostile = scored(MARKUP, 0.999, -1, "dam", text=f"{MARKUP} \u202e{'W' * 400}", label="ok")
    reported(tmp_path, [hostile, *traffic()], budget=Budget(1))
    with sync_playwright() as playwright:
        browser, requests = playwright.chromium.launch(executable_path=shutil.which("chromium")), []
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        assert (len(requests), page.locator("img, script").count(), page.locator("figure").count()) == (1, 0, 6)
        assert page.inner_text("main").count(MARKUP) == 3
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert Axe().run(page).response["violations"] == []


def compared(folder, before, after, **policy):
    runs = replay(folder / "before", before), replay(folder / "after", after, **policy)
    with open_results(runs[0]) as old, open_results(runs[1]) as new:
        return compare(old, new, (), 2)


def test_a_comparison_shows_what_a_threshold_gives_up(tmp_path):
    found = compared(tmp_path, traffic(), traffic(0.7))
    old, new = found.before, found.after
    assert (old.flagged, new.flagged, old.only_flagged, new.only_flagged, found.shared_posts) == (10, 7, 3, 0, 20)
    assert (old.alerts, new.alerts, [own.alert_id for own in old.only_alert_examples]) == (3, 2, ["alert-joke"])
    assert (len(old.only_flagged_examples), old.rates.precision, new.rates.precision) == (2, 0.7, 6 / 7)


def test_a_comparison_knows_an_alert_by_its_posts_and_says_when_it_moves(tmp_path):
    renamed = [scored(f"dam{n}", 0.9, n * 600, "another wording") for n in range(4)]
    found = compared(tmp_path, traffic(), renamed, alert_authors=2)
    assert (found.after.only_alerts, found.before.only_alerts, found.settings) == (0, 2, {"alert_authors": (None, 2)})
    assert (found.alerts_earlier, found.alerts_later, found.median_shift_seconds) == (1, 0, -600)


def test_runs_of_different_posts_are_not_compared(tmp_path):
    with pytest.raises(SourceError, match="no post in common"):
        compared(tmp_path, traffic(), [scored("other", 0.1)])
