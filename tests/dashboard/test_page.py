"""The page in headless Chromium."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from retrieval.records import Evidence, Finding, Match
from stream.store.bank import BankStore
from tests.ranked import event, feedback, post, reply

HOSTILE = "<img src=x onerror=\"document.title='owned'\"><script>document.title='owned'</script> \u202e" + "W" * 400
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def location(tmp_path):
    return tmp_path / "state.sqlite"


@pytest.fixture
def page(browser):
    """Fails its test on a script error or a request to another host."""
    faults, page = [], browser.new_page(viewport={"width": 1280, "height": 720})
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: "://127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def narrative(name, size):
    return [post(f"{name}{number}", number, name) for number in range(size)]


def test_an_analyst_reviews_with_the_keyboard_alone(site, store, page):
    site.rank([*narrative("first", 9), *narrative("second", 5), *narrative("third", 3)])
    page.goto(site.url)
    heading, state = page.locator("#summary h2"), page.locator("#summary .badge").first
    expect(heading).to_have_text("first by first0")
    page.keyboard.press("n")
    page.keyboard.type("checked, judged")
    page.keyboard.press("Escape")
    page.keyboard.press("c")
    expect(page.locator("#notice")).to_contain_text("Confirmed")
    expect(state).to_have_text("Confirmed")
    expect(page.locator(".queue li")).to_have_count(2)
    assert [check.claim for check in BankStore(store).checks()] == ["first by first0"]
    page.keyboard.press("j")
    expect(heading).to_have_text("second by second0")
    page.keyboard.press("d")
    expect(page.locator("#notice")).to_contain_text("Dismissed")
    expect(state).to_have_text("Dismissed")
    page.keyboard.press("u")
    expect(state).to_have_text("Alert")
    page.get_by_role("link", name="Audit log").click()
    expect(page.locator("#reviews .badge")).to_have_text(["Undone", "Dismissed", "Confirmed"])
    assert [own["note"] for own in site.get("reviews")["items"]] == [None, None, "checked, judged"]


def test_updates_arrive_without_moving_the_choice_or_losing_a_note(site, page):
    site.rank(narrative("small", 3))
    page.goto(site.url)
    page.get_by_label("Note").fill("half a thought")
    site.rank([*narrative("large", 9), event("delete", id="small0")])
    expect(page.locator(".queue .claim")).to_have_text(["large by large0", "small by small1"])
    expect(page.locator("#summary h2")).to_have_text("small by small1")
    expect(page.get_by_label("Note")).to_be_focused()
    for row, note in ((0, ""), (1, "half a thought")):
        page.locator(".queue li a").nth(row).click()
        expect(page.get_by_label("Note")).to_have_value(note)


def test_an_alert_is_pushed_and_the_page_outlives_its_server(serve, page):
    # With no polling, only the event stream can bring news.
    page.add_init_script("window.setInterval = () => {}")
    site = serve()
    page.goto(site.url)
    expect(page.locator("#connection")).to_have_text("Live")
    expect(page.locator(".queue .empty")).to_be_visible()
    page.wait_for_timeout(600)
    site.rank(narrative("one", 3))
    expect(page.locator(".queue li")).to_have_count(1)
    site.server.close()
    expect(page.locator("#connection")).to_have_text("Reconnecting")
    serve(port=site.client.base_url.port).rank(narrative("two", 3))
    expect(page.locator(".queue li")).to_have_count(2)


def fill_every_field(site, store, text, url):
    full = post(text[:100], claim="x", text=text, author=text[:100], url=url, signed={"check": "c"})
    full.score.reasons, full.score.suspicious_words = [text], ["script"]
    check = {"claim": text, "publisher": text, "url": url, "rating": "false", "reviewed": "2024-02-01"}
    full.score.matches = [Match(claim_id="c", score=1, confident=True, stance="asserts", **check)]
    comment = event("comment", stance="deny", post_id=text[:100], id="c", text=text)
    site.rank(
        [
            full,
            comment,
            reply(text[:100], "d", "support"),
            feedback("confirm", note=text, reviewer=text[:100], claim=text),
        ]
    )
    found = Evidence(title=text, section="", text=text, url=url, revised="2024-01-02T00:00:00Z", relevance=1)
    with store.transaction() as ledger:
        ledger.narratives.get("x").finding = Finding(verdict="refuted", reason=text, evidence=[found]).model_dump()
        ledger.narratives.get("x").examination = {
            "post_id": "p",
            "probability": 0.9,
            "doubted": True,
            "comments": 2,
            "fragments": [text],
            "model": "m",
            "viewpoints": [{"comment_id": "c", "text": text, "share": 0.5, "weight": 1}],
            "evidence": [vars(found) | {"weight": 1}],
        }


def visit_every_view(site, page):
    for view, loaded in (
        ("narratives/x", "#history li"),
        ("posts", "#posts td"),
        ("reviews", "#reviews td"),
        ("health", "#health dd"),
    ):
        page.goto(f"{site.url}/#/{view}")
        expect(page.locator(loaded).first).to_be_visible()
        yield view


def test_hostile_text_stays_text_and_breaks_no_layout(site, store, page):
    fill_every_field(site, store, HOSTILE, "javascript:document.title='owned'")
    for _ in visit_every_view(site, page):
        assert page.locator("main img, main script, main a:not([href^='#/'])").count() == 0
        assert page.evaluate(
            "[...document.querySelectorAll('html, .scroll')].every(e => e.scrollWidth <= e.clientWidth)"
        )
    assert page.locator("#members .post-text").text_content() == HOSTILE
    assert page.locator("#examination").text_content().count(HOSTILE) == 4
    assert (page.locator("#members mark").all_text_contents(), page.title()) == (["script"] * 2, "Tocsin")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_view_passes_the_accessibility_rules(site, store, page, scheme):
    fill_every_field(site, store, "a script of plain words", "https://example.org/source")
    site.rank(narrative("listed", 3))
    page.emulate_media(color_scheme=scheme)
    for view in visit_every_view(site, page):
        results = Axe().run(page)
        assert results.violations_count == 0, (view, results.generate_report())
    assert page.locator("#evidence a").get_attribute("href") == "https://example.org/source"
    assert "revised 2024-01-02" in page.locator("#evidence").text_content()


def test_posts_can_be_searched_exported_and_confirmed(site, page):
    site.rank([post("a", text="a missed rumour"), post("b", text="lunch")])
    page.goto(f"{site.url}/#/posts")
    page.get_by_label("Which posts").select_option("All posts")
    page.get_by_label("Search posts").fill("rumour")
    expect(page.locator("#posts .post-text")).to_have_text(["a missed rumour"])
    with page.expect_download() as download:
        page.locator("#posts .export").click()
    assert len(download.value.path().read_text().splitlines()) == 2
    page.locator("#posts").get_by_role("button", name="Confirm as false").click()
    expect(page.locator("#summary .badge").first).to_have_text("Confirmed")


def test_a_readers_token_shows_the_page_without_the_review(serve, tokens, page):
    site = serve(tokens=tokens)
    site.rank(narrative("x", 3))
    page.goto(site.url)
    for token in ("wrong", "r" * 24):
        page.get_by_label("Token", exact=True).fill(token)
        page.keyboard.press("Enter")
        expect(page.locator("#token-refused" if token == "wrong" else "#summary h2")).to_be_visible()
    expect(page.locator("#review")).to_be_hidden()


def test_a_page_from_another_origin_can_neither_read_nor_decide(serve, page):
    site, other = serve(), f"http://127.0.0.1:{serve().client.base_url.port}/other"
    site.rank(narrative("x", 3))
    page.route(other, lambda route: route.fulfill(content_type="text/html", body="<p>another site</p>"))
    page.goto(other)
    script = """async (url) => {
        const body = JSON.stringify({alert_id: "alert-x", decision: "dismiss"});
        const json = {method: "POST", body, headers: {"content-type": "application/json"}};
        const tries = [fetch(`${url}/api/posts`), fetch(`${url}/api/feedback`, json),
                       fetch(`${url}/api/feedback`, {method: "POST", body, mode: "no-cors"})];
        return (await Promise.allSettled(tries)).map((outcome) => outcome.status);
    }"""
    assert (page.evaluate(script, site.url), site.get("reviews")["items"]) == (["rejected"] * 3, [])
