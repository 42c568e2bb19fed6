import pytest

from stream.dashboard.server import listen
from stream.errors import SettingsError
from stream.settings import Settings, load_settings
from tests.ranked import post

CONFIRM = {"alert_id": "alert-x", "decision": "confirm", "reviewer": "somebody else"}


def test_an_address_that_others_can_reach_is_refused_without_tokens(monkeypatch):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("it listened"))
    for host in ("0.0.0.0", "::"):
        with pytest.raises(SettingsError, match="tokens"):
            listen(host, 0, Settings())


def test_a_token_that_could_be_guessed_is_refused():
    with pytest.raises(SettingsError, match="24 or more"):
        load_settings(tokens=[{"name": "ana", "secret": "password"}])


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://example.org"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "same-site"},
        {"host": "localhost.example.org"},
        {"x-forwarded-for": "192.0.2.1"},
    ],
)
def test_without_tokens_only_this_machine_and_this_page_are_answered(serve, headers):
    site = serve()
    site.rank([post("a", claim="x")])
    answers = [
        site.client.get("/api/posts", headers=headers),
        site.client.post("/api/feedback", json=CONFIRM, headers=headers),
    ]
    assert ([answer.status_code for answer in answers], site.get("reviews")["items"]) == ([403, 403], [])


def test_a_form_cannot_post_a_decision(serve):
    assert serve().client.post("/api/feedback", content="{}", headers={"content-type": "text/plain"}).status_code == 415


def test_with_tokens_every_route_needs_one(serve, tokens):
    client = serve(tokens=tokens).client
    paths = client.get("/api/openapi.json", headers={"authorization": f"Bearer {'r' * 24}"}).json()["paths"]
    for headers in ({}, {"authorization": "Bearer"}, {"authorization": f"Bearer {'r' * 23}"}):
        statuses = {client.request(verb, path, headers=headers).status_code for path in paths for verb in paths[path]}
        assert statuses == {401}
    assert {
        client.get(client.base_url.copy_with(raw_path=path)).status_code for path in (b"//api/posts", b"/%61pi/posts")
    } <= {401, 404}
    assert client.get("/").status_code == 200


def test_only_a_reviewers_token_decides_and_the_log_has_its_name(serve, tokens):
    site = serve(tokens=tokens)
    site.rank([post("a", claim="x")])
    for letter, status in (("r", 403), ("w", 200)):
        site.client.headers["authorization"] = f"Bearer {letter * 24}"
        assert site.client.post("/api/feedback", json=CONFIRM).status_code == status
    assert [review["reviewer"] for review in site.get("reviews")["items"]] == ["ana"]
