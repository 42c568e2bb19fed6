"""Verdicts, query levels and matching, on labelled claims."""

import re
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import orjson
from more_itertools import chunked, map_reduce

from benchmarks import processes
from benchmarks.report import Figures
from benchmarks.traffic import Traffic, write_posts
from detectors.training import corpora
from detectors.training.default import excluded_keys
from detectors.training.examples import text_key
from retrieval.evidence.labelled import LabelledClaim, labelled_claims, pages_of
from retrieval.evidence.queries import Level
from retrieval.evidence.verifier import Verifier
from stream.knowledge import load_matcher, open_index, public_models
from stream.settings import Settings

_CLAIMS_FOR_LEVELS, _LOADED_POSTS = 100, 10_000


def verdicts(data: Path, excluded: Sequence[Path]) -> Figures:
    """On the claims that were kept out of the calibration."""
    with tempfile.TemporaryDirectory() as folder:
        settings, sources = _indexed(data, excluded, Path(folder))
        verifier = Verifier(open_index(settings), public_models(settings, settings.cores))
        for source, claims in sources.items():
            started = time.perf_counter()
            findings = [
                own for batch in chunked(claims, 64) for own in verifier.verify([claim.text for claim in batch])
            ]
            yield f"{source}: seconds for each of {len(claims)} claims", (time.perf_counter() - started) / len(claims)
            yield (
                f"{source}: gold in the top five",
                _hits(claims, ([own.text for own in found.evidence] for found in findings)),
            )
            for verdict in ("refuted", "supported"):
                said = np.array([finding.verdict == verdict for finding in findings])
                true = np.array([claim.verdict == verdict for claim in claims])
                yield f"{source}: precision of {verdict}", true[said].mean()
                yield f"{source}: recall of {verdict}", said[true].mean()


def levels(data: Path, excluded: Sequence[Path]) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        settings, sources = _indexed(data, excluded, Path(folder))
        verifier = Verifier(open_index(settings), public_models(settings, settings.cores))
        for source, everything in sources.items():
            claims = [claim for claim in everything if claim.gold][:_CLAIMS_FOR_LEVELS]
            by_claim = verifier.find_statements([claim.text for claim in claims])
            for chosen in (*([level] for level in Level), list(Level)):
                found = iter(verifier.search([own[0] for own in by_claim if own], chosen))
                texts = ([sentence.text for sentence in next(found)] if own else [] for own in by_claim)
                yield f"{source}, {' + '.join(chosen)}: gold in the top five", _hits(claims, texts)


def matching(data: Path) -> Figures:
    """CheckThat's test tweets against its claims, then a replay with all of those rated false and an index."""
    folder, traffic = data / "checkthat_claims", Traffic(data)
    rows = corpora.table(folder / "verified_claims.docs.tsv", delimiter="\t")
    gold = {line.split()[0]: line.split()[2] for line in corpora.lines(folder / "test" / "tweet-vclaim-pairs.qrels")}
    tweets = [row for row in corpora.table(folder / "test" / "tweets.queries.tsv", delimiter="\t") if row[""] in gold]
    with tempfile.TemporaryDirectory() as home:
        bank = Path(home, "bank.jsonl")
        bank.write_bytes(b"\n".join(orjson.dumps(row | {"id": row[""]}) for row in rows))
        yield "claims added a second", len(rows) / _run(Path(home), "claims", "add", bank, "--rating", "false")
        settings = _settings(Path(home))
        matcher = load_matcher(settings, settings.cores)
        assert matcher
        nearest = matcher.nearest([row["tweet_content"] for row in tweets])
        right = np.array(
            [[own.claim_id == gold[row[""]] for own in found] for row, found in zip(tweets, nearest, strict=True)]
        )
        yield "MAP@5", (right / np.arange(1, 6)).sum(1).mean()
        yield "confident and right", (right[:, 0] & [found[0].confident for found in nearest]).mean()
        ordinary = matcher.nearest(list(traffic.texts(3000, health_share=0)))
        yield "confident on ordinary posts", float(np.mean([any(own.confident for own in found) for found in ordinary]))
        _run(Path(home), "index", "add", data / "wikipedia" / "articles.jsonl.xz")
        posts = write_posts(traffic.texts(_LOADED_POSTS), Path(home, "posts.jsonl"))
        _run(Path(home), "replay", posts, "--out", Path(home, "run"))
        summary = orjson.loads(Path(home, "run", "summary.json").read_bytes())
        yield "with bank and index: posts a second", _LOADED_POSTS / summary["seconds"]
        yield from ((f"with bank and index: {name}", summary[name]) for name in ("alerts", "alerts_without_evidence"))


def _indexed(data: Path, excluded: Sequence[Path], home: Path) -> tuple[Settings, dict[str, list[LabelledClaim]]]:
    everything, keys, pages = list(labelled_claims(data)), excluded_keys(excluded), home / "pages.jsonl"
    pages.write_bytes(b"\n".join(orjson.dumps(page._asdict()) for page in pages_of(everything)))
    _run(home, "index", "add", pages)
    held_out = (claim for claim in everything if claim.verdict and text_key(claim.text) in keys)
    return _settings(home), map_reduce(held_out, lambda claim: claim.source)


def _settings(home: Path) -> Settings:
    return Settings(home=home, database=None, elasticsearch=None)


def _run(home: Path, *arguments: object) -> float:
    started, variables = (
        time.perf_counter(),
        {"TOCSIN_HOME": str(home), "TOCSIN_DATABASE": "", "TOCSIN_ELASTICSEARCH": ""},
    )
    processes.finish(processes.start(*arguments, variables=variables))
    return time.perf_counter() - started


def _hits(claims: Sequence[LabelledClaim], found: Iterable[list[str]]) -> float:
    """The corpora split some sentences differently, so a long part of a gold one counts."""

    def is_gold(text: str, gold: str) -> bool:
        text, gold = (re.sub(r"\W", "", own.lower()) for own in (text, gold))
        return gold in text or (len(text) >= 40 and text in gold)

    pairs = [(claim, texts) for claim, texts in zip(claims, found, strict=True) if claim.gold]
    return sum(any(is_gold(text, gold) for text in texts for gold in claim.gold) for claim, texts in pairs) / len(pairs)
