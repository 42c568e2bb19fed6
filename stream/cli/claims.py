"""`tocsin claims`"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from retrieval.bank.ratings import rating_of
from retrieval.records import FLAGGING_RATINGS, FactCheck, Match, Rating
from stream.cli import flags
from stream.cli.display import print_rows, printable, progress_bar
from stream.errors import SettingsError, SourceError
from stream.settings import Settings
from stream.sources.columns import FACT_CHECKS
from stream.sources.rows import ReadOptions

app = typer.Typer(no_args_is_help=True, help="The bank of fact-checked claims that posts are matched against.")
_CLAIMS_A_STEP = 1024


@app.command()
def add(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="ClaimReview, tables or lines of {claim, rating}.", readable=False),
    ],
    rating: Annotated[str | None, typer.Option(help="The rating of claims that have none, such as false.")] = None,
    skip_bad: Annotated[bool, typer.Option("--skip-bad", help="Add the rest when a record cannot be used.")] = False,
    columns: flags.MapFlag = None,
    encoding: flags.EncodingFlag = "utf-8",
    device: flags.DeviceFlag = None,
) -> None:
    """Add fact-checks, all or none. One with the same id is replaced. Running workers pick them up."""
    from stream.sources.fact_checks import read_fact_checks, refuse

    def skip(problem: str) -> None:
        print(printable(f"tocsin: skipped {problem}"), file=sys.stderr)

    settings = flags.start(device=device)
    if rating and rating_of(rating) == "unknown":
        raise SettingsError("--rating takes false, misleading, mixed, unproven or true")
    options = ReadOptions(encoding, None, FACT_CHECKS.parse_map(columns or []))
    checks = read_fact_checks(files, options, rating, skip if skip_bad else refuse)
    if not checks:
        raise SourceError("found no fact-check to add")
    new, replaced, total = add_claims(settings, checks)
    ratings = Counter(check.rating for check in checks)
    rows = [
        ("Claims", f"{new:,} new, {replaced:,} replaced, {len(checks) - new - replaced:,} unchanged"),
        ("Ratings", ", ".join(f"{count:,} {name}" for name, count in ratings.most_common())),
        ("Can flag", f"{sum(ratings[name] for name in FLAGGING_RATINGS):,}, those rated false or misleading"),
    ]
    if unknown := Counter(check.rating_text for check in checks if check.rating == "unknown" and check.rating_text):
        rows.append(("Not understood", ", ".join(f"{text[:40]!r} ({count})" for text, count in unknown.most_common(5))))
    print_rows([*rows, ("Bank", f"{total:,} claims")])


def add_claims(settings: Settings, checks: Sequence[FactCheck]) -> tuple[int, int, int]:
    """How many were new, how many replaced another, and how many the bank now has."""
    import numpy as np
    from more_itertools import chunked

    from retrieval.bank.matcher import bank_text
    from stream.knowledge import public_models
    from stream.store.bank import BankStore
    from stream.store.database import open_store
    from stream.store.engines import live_location

    with closing(open_store(live_location(settings, settings.topic_prefix))) as store, progress_bar() as bar:
        bank, models = BankStore(store), public_models(settings, settings.cores)
        stored = {check.claim_id: check for check in bank.checks()}
        if changed := [check for check in checks if stored.get(check.claim_id) != check]:
            # Now, so that the first post to match does not wait for it.
            models.prepare()
            steps = bar.track(list(chunked(map(bank_text, changed), _CLAIMS_A_STEP)), description="Embedding")
            bank.put(changed, np.concatenate([models.embed(texts) for texts in steps]))
    new = sum(check.claim_id not in stored for check in changed)
    return new, len(changed) - new, len(stored) + new


@app.command("list")
def list_claims(
    rating: Annotated[Rating | None, typer.Option(help="Only those with this rating.")] = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Print the bank. With --json, in a form that `claims add` reads."""
    from stream.store.bank import live_bank

    with live_bank(flags.start()) as bank:
        checks = bank.checks()
    for check in checks:
        if rating in (None, check.rating):
            row = (check.claim_id, check.rating, check.claim)
            print(check.model_dump_json() if as_json else "\t".join(map(printable, row)))


@app.command()
def remove(ids: Annotated[list[str], typer.Argument(metavar="ID...", help="As `claims list` prints them.")]) -> None:
    """Remove fact-checks, all or none. Running workers score again the posts that these flagged."""
    from stream.store.bank import live_bank

    with live_bank(flags.start()) as bank:
        if missing := sorted(set(ids) - {check.claim_id for check in bank.checks()}):
            raise SourceError(f"the bank has no claim {missing[0]!r}; nothing was removed")
        bank.remove(ids)
    print_rows([("Removed", f"{len(set(ids)):,}")])


@app.command()
def match(
    files: flags.Files,
    as_json: flags.JsonFlag = False,
    columns: flags.MapFlag = None,
    encoding: flags.EncodingFlag = "utf-8",
    date_order: flags.DateOrderFlag = None,
    device: flags.DeviceFlag = None,
) -> None:
    """Give the five fact-checks nearest to each post."""
    from stream.cli.asking import ask
    from stream.knowledge import load_matcher

    settings = flags.start(device=device)
    matcher = load_matcher(settings, settings.cores)
    if matcher is None:
        raise SourceError("the bank is empty; add fact-checks with `tocsin claims add`")
    ask(
        files,
        flags.read_options(columns, encoding, date_order),
        matcher.nearest,
        (lambda matches: {"matches": matches}) if as_json else None,
        match_rows,
    )


def match_rows(matches: Sequence[Match]) -> Iterator[tuple[str, str]]:
    for own in matches:
        details = ", ".join(filter(None, (f"rated {own.rating}", own.publisher, own.url, f"id {own.claim_id}")))
        yield (own.stance or "nearby").capitalize(), f"{own.score:.2f} {own.claim} ({details})"
