"""Where images may come from, and how they tie posts to narratives."""

import json
import os
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread
from types import SimpleNamespace

import pytest

from detectors.errors import ModelError
from detectors.images.decoding import MAX_IMAGE_BYTES
from stream.images.local import with_files_inline
from stream.images.reader import ImageReader
from stream.records.inputs import Post
from stream.records.internal import Origin, Received
from stream.settings import Settings
from stream.stages.detect import detect
from stream.stages.features import extract_features
from stream.stages.pictures import PictureJudge
from stream.stages.rank import Rank
from tests.pictures import inline, picture, saved
from tests.ranked import event, feedback, finish, post, run
from tests.samples import FALSE_CLAIMS, read_lines, write_lines

PNG = saved(picture(1))


class Host(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        _, action, rest = f"{self.path}/".split("/", 2)
        self.send_response({"to": 302, "loop": 302, "missing": 404}.get(action, 200))
        self.send_header("location", rest[:-1] if action == "to" else "/loop")
        self.end_headers()
        with suppress(OSError):
            while action == "drip" and not self.server.done.wait(0.05):
                self.wfile.write(b"x")
            self.wfile.write(bytes(MAX_IMAGE_BYTES + 1) if action == "huge" else PNG)

    def log_message(self, *_):
        pass


@pytest.fixture
def hosts():
    servers = [ThreadingHTTPServer(("127.0.0.1", 0), Host) for _ in range(2)]
    for server in servers:
        server.asked, server.done, server.url = [], Event(), f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield servers
    for server in servers:
        server.done.set()
        server.shutdown()
        server.server_close()


def read(*references, hosts=(), folder=None):
    return ImageReader(hosts)([(Post(text="", images=list(references)), folder and str(folder))])[0]


def test_an_image_is_the_same_inline_in_a_file_and_on_an_allowed_host(tmp_path, hosts):
    (tmp_path / "pictures").mkdir()
    (tmp_path / "pictures" / "a.png").write_bytes(PNG)
    url = hosts[0].url
    images = read(inline(PNG), "pictures\\a.png", f"{url}/to/{url}/a", hosts=[url], folder=tmp_path)
    assert ([key.partition(":")[0] for key in images.keys], images.faults) == (["pdq", "address"], [])


def test_nothing_is_fetched_from_a_host_that_is_not_allowed(hosts):
    allowed, other = (server.url for server in hosts)
    assert "image_hosts" in read(f"{allowed}/a").faults[0]
    assert hosts[0].asked == []
    for reference in (f"{other}/a", f"{allowed}/to/{other}/a", f"{allowed}@{other.removeprefix('http://')}/a"):
        assert "image_hosts" in read(reference, hosts=[allowed]).faults[0]
    assert "image_hosts" in read(f"{other}/a", hosts=[other.removeprefix("http://")]).faults[0]
    assert hosts[1].asked == []


@pytest.mark.parametrize(
    ("path", "cause"), [("huge", "bytes"), ("loop", "redirected"), ("missing", "404"), ("drip", "too long")]
)
def test_a_host_cannot_exceed_the_limits(hosts, monkeypatch, path, cause):
    monkeypatch.setattr("stream.images.remote.SECONDS_AN_IMAGE", 0.3 if path == "drip" else 60)
    assert cause in read(f"{hosts[0].url}/{path}", hosts=[hosts[0].url]).faults[0]


def test_each_image_is_fetched_once(hosts):
    reader, posts = ImageReader([hosts[0].url]), [(Post(text="", images=f"{hosts[0].url}/a"), None)] * 3
    assert (reader(posts) == reader(posts), hosts[0].asked) == (True, ["/a"])


def test_no_file_outside_the_folder_is_read_and_no_bad_reference_names_an_image(tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    (tmp_path / "private.png").write_bytes(PNG)
    (folder / "link.png").symlink_to(tmp_path / "private.png")
    os.mkfifo(folder / "pipe")
    for reference in (
        "../private.png",
        str(tmp_path / "private.png"),
        "link.png",
        "pipe",
        "a\0",
        "none",
        "data:x",
        {"a": 1},
        "x" * 5000,
    ):
        images = read(reference, folder=folder)
        assert (images.keys, len(images.faults)) == ([], 1), reference
    assert "only in a replay" in read(str(tmp_path / "private.png")).faults[0]


def look(seed, **options):
    return read(inline(saved(picture(seed, options.pop("size", (400, 300))), "JPEG", **options))).keys


ORIGINAL, REPOST, OTHER = look(1), look(1, size=(200, 150), quality=30), look(2)


def test_files_sent_to_workers_go_inline_and_are_still_known(tmp_path):
    (tmp_path / "a.png").write_bytes(saved(picture(1, (2000, 1500))))
    sent = with_files_inline(Post(text="", images=["a.png", "missing.png"]), str(tmp_path))
    posts = [post("a", claim="a", images=ORIGINAL), post("b", claim="b", images=read(*sent.images).keys)]
    assert ([item.post_count for item in run(posts).last("priority")], sent.images[1]) == ([2], "missing.png")


def test_a_recompressed_image_ties_a_flagged_post_to_its_narrative_across_writers(store):
    assert ORIGINAL != REPOST
    for name, images in (("a", ORIGINAL), ("b", REPOST), ("c", OTHER)):
        Rank(store, Settings())([post(name, claim=name, images=images), post(f"passed {name}", images=images)])
    assert [(own.id, own.post_count) for own in finish(store, Rank(store, Settings())).last("priority")] == [
        ("a", 2),
        ("c", 1),
    ]


CONFIRMED = [post("a", claim="x", images=ORIGINAL), feedback("confirm", 1)]


def test_a_passed_post_with_a_confirmed_image_joins_the_alert_even_after_the_first_has_expired(store):
    rank = Rank(store, Settings(trusted_authors=["us"]))
    rank(CONFIRMED)
    rank.expire(arrived_before=1)
    later = [post("b", images=REPOST, text=""), post("c", images=OTHER, text=""), post("d", images=REPOST, author="us")]
    results = finish(store, rank, rank(later * 2))
    assert ([own.post_ids for own in results.alerts], any(own.flagged for own in results.scores)) == (
        [["a"], ["b"]],
        False,
    )


@pytest.mark.parametrize(("change", "left"), [(feedback("undo", 2), ["a"]), (event("delete", id="a"), ["b"])])
def test_an_undo_or_a_delete_ends_the_tie(change, left):
    records = [*CONFIRMED, post("b", images=REPOST), change, post("c", images=REPOST)]
    assert [(own.post_id, own.post_count) for own in run(records).last("priority")] == [(*left, 1)]


@pytest.mark.usefixtures("detector", "acim")
def test_a_replay_reads_images_beside_its_file_and_a_bad_one_costs_no_score(tocsin):
    Path("data").mkdir()
    Path("data/a.png").write_bytes(PNG)
    Path("data/bad.png").write_bytes(PNG[:100])
    images = (["a.png"], [inline(saved(picture(1, (200, 150)), "JPEG"))], ["bad.png", "a.png"])
    records = [{"text": text, "images": own} for text, own in zip(FALSE_CLAIMS, images, strict=True)]
    summary = json.loads(tocsin("replay", write_lines(Path("data/in.jsonl"), records), "--out", "run", "--json").stdout)
    assert [len(score["image_faults"]) for score in read_lines(Path("run/scores.jsonl"))] == [0, 0, 1]
    assert all(score["image"] for score in read_lines(Path("run/scores.jsonl")))
    assert (summary["flagged"], read_lines(Path("run/alerts.jsonl"))[0]["post_count"]) == (3, 3)


def judged(scorer, detector, *images):
    received = [Received(Post(text="hello", images=own), "p", 0, Origin("test", 1)) for own in images]
    return detect(detector, extract_features(received, ImageReader(())), judge_pictures=PictureJudge(lambda: scorer))


def test_a_suspect_image_is_a_signal_that_flags_nothing_and_outlasts_a_rescoring(acim, detector, monkeypatch):
    monkeypatch.setattr(acim.manifest, "threshold", 0)
    pictured, plain = judged(acim, detector, [inline(PNG)], None)
    assert (pictured.score.image.suspect, pictured.score.flagged, plain.score.image) == (True, False, None)
    flagged = post("a", claim="a", images=ORIGINAL)
    flagged.score.image = pictured.score.image
    assert [own.signals for own in run([flagged, post("a", claim="a")]).last("priority")] == [["image"]]
    assert [own.signals for own in run([flagged, post("a", claim="a", edited_at=2e8)]).last("priority")] == [[]]


def test_a_post_keeps_its_score_when_the_model_for_images_cannot_be_had(detector):
    def prepare():
        raise ModelError("cannot download")

    (scored,) = judged(SimpleNamespace(prepare=prepare), detector, [inline(PNG)])
    assert (scored.score.probability is None, "not available" in scored.score.image_faults[0]) == (False, True)
