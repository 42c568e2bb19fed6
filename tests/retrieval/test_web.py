"""Against a local server that pages, throttles and checks the user agent as the Action API does."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from retrieval.errors import InputError
from retrieval.wikipedia.web import download, fetch_pages

RIVERS = [f"River {number}" for number in range(120)]
DUMP = b"".join(json.dumps({"title": title, "text": "It flows north."}).encode() + b"\n" for title in RIVERS)
TEXTS_AN_ANSWER = 30


class Wikipedia(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(self.headers)
        trouble = self.server.troubles.pop(0) if self.server.troubles else None
        if not self.headers["User-Agent"].startswith("Tocsin/") or trouble == "forbidden":
            self.answer(403, b"")
        elif trouble == "too many":
            self.answer(429, b"", {"Retry-After": "0"})
        elif trouble == "lagged":
            self.answer(200, b'{"error": {"code": "maxlag", "info": "Waiting"}}', {"Retry-After": "0"})
        elif self.path == "/dump.jsonl":
            self.send_dump(cut=trouble == "cut", version='"2"' if trouble == "changed" else '"1"')
        else:
            self.answer(200, json.dumps(self.query(dict(parse_qsl(urlsplit(self.path).query)))).encode())

    def query(self, asked):
        assert (asked["formatversion"], asked["rvslots"], asked["maxlag"]) == ("2", "main", "5")
        start, skipped, onward = int(asked.get("gcmcontinue", 0)), int(asked.get("rvcontinue", 0)), {}
        if "titles" in asked:
            titles = asked["titles"].split("|")
            if len(titles) > 50:
                return {"error": {"code": "toomanyvalues", "info": "The limit is 50."}}
        else:
            members = RIVERS if asked["gcmtitle"] == "Category:Rivers" else []
            titles = members[start : start + int(asked["gcmlimit"])]
            onward = {"gcmcontinue": start + len(titles)} if start + len(titles) < len(members) else {}
        if skipped + TEXTS_AN_ANSWER < len(titles):
            onward = {"rvcontinue": skipped + TEXTS_AN_ANSWER, "gcmcontinue": start}
        pages = [
            {"title": title, "ns": 0, "missing": title not in RIVERS, "fullurl": "https://example.org/"}
            for title in titles
        ]
        for page in pages[skipped : skipped + TEXTS_AN_ANSWER]:
            page["revisions"] = [{"timestamp": "2024", "slots": {"main": {"content": "It ''flows'' to the sea."}}}]
        return ({"query": {"pages": pages}} if pages else {}) | ({"continue": onward} if onward else {})

    def send_dump(self, cut, version):
        start = int(self.headers["Range"][6:-1]) if self.headers["If-Range"] == version else 0
        self.answer(206 if start else 200, DUMP[start:], {"ETag": version}, 1000 if cut else None)

    def answer(self, status, body, headers=None, sent=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:sent])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Wikipedia) as server:
        server.troubles, server.seen, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(("titles", "categories"), [(RIVERS, []), ([], ["Rivers"])])
def test_every_page_arrives_once_through_paging_and_throttling(server, titles, categories):
    server.troubles = [None, "too many", "lagged"]
    assert [page.title for page in fetch_pages(server.url, "team@example.org", titles, categories)] == RIVERS
    assert all("(team@example.org)" in headers["User-Agent"] for headers in server.seen)


@pytest.mark.parametrize(
    ("titles", "categories", "troubles", "complaint"),
    [
        (["Rivr 1"], [], [], "no article called 'Rivr 1'"),
        ([], ["Lakes"], [], "Category:Lakes has no articles"),
        (["River 1|River 2"], [], [], "not a title"),
        (["River 1"], [], ["too many"] * 5, "limits the rate"),
        (["River 1"], [], ["forbidden"], "403.*wikipedia_contact"),
    ],
)
def test_a_failure_is_explained(server, titles, categories, troubles, complaint):
    server.troubles = troubles
    with pytest.raises(InputError, match=complaint):
        list(fetch_pages(server.url, None, titles, categories))


@pytest.mark.parametrize("then", [None, "changed"])
def test_a_cut_download_resumes_unless_the_file_has_changed(server, tmp_path, then):
    server.troubles = ["cut", then]
    assert download(f"{server.url}/dump.jsonl", None, tmp_path, lambda *_: None).read_bytes() == DUMP
    assert [headers["Range"] for headers in server.seen] == [None, "bytes=999-"]


def test_an_error_shows_no_password_or_token(server, tmp_path):
    server.troubles = ["forbidden"]
    with pytest.raises(InputError, match=f"^{server.url}/dump answered 403"):
        download(f"{server.url.replace('//', '//me:s3cret@')}/dump?token=s3cret", None, tmp_path, lambda *_: None)


def test_the_command_downloads_and_fetches_into_the_index(server, tocsin, monkeypatch, tmp_path):
    monkeypatch.setenv("TOCSIN_WIKIPEDIA_API", server.url)
    assert (
        "not a page"
        in tocsin(
            "index", "add", "--download", f"{server.url}/?formatversion=2&rvslots=main&maxlag=5&titles=A", expect=1
        ).stderr
    )
    assert "120 passages" in tocsin("index", "add", "--download", f"{server.url}/dump.jsonl").stdout
    assert not list(tmp_path.glob("home/downloads/*"))
    assert "1 articles" in tocsin("index", "add", "--article", "River 7", "--rebuild").stdout
    assert "1 passages" in tocsin("index", "info").stdout
