"""`tocsin follow`"""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from stream.cli import flags
from stream.cli.display import print_rows
from stream.cli.serve import DEFAULT_PORT
from stream.drivers.kafka.topics import Names
from stream.drivers.signals import stopping_on_signal
from stream.errors import SettingsError
from stream.feeds.tally import Tally
from stream.settings import Settings

if TYPE_CHECKING:
    from stream.feeds.feed import Feed
    from stream.feeds.follower import Deliver


class Source(StrEnum):
    BLUESKY = "bluesky"
    MASTODON = "mastodon"


_JETSTREAM = "wss://jetstream2.us-east.bsky.network/subscribe"


def follow(
    source: Annotated[Source, typer.Argument(metavar="SOURCE", case_sensitive=False, help="bluesky or mastodon.")],
    url: Annotated[
        str | None, typer.Option(help="The Mastodon server, or a Jetstream other than Bluesky's own.")
    ] = None,
    keyword: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="Keep only posts with this word or phrase. May repeat.")
    ] = None,
    lang: Annotated[
        list[str] | None, typer.Option(metavar="CODE,...", help="Keep only posts in these languages.")
    ] = None,
    hashtag: Annotated[str | None, typer.Option(help="Mastodon: this tag's stream, not the public one.")] = None,
    local: Annotated[bool, typer.Option("--local", help="Mastodon: only the server's own posts.")] = False,
    from_now: Annotated[bool, typer.Option("--from-now", help="Do not catch up from the saved cursor.")] = False,
    kafka: Annotated[bool, typer.Option("--kafka", help="Send the events to the live topics, for workers.")] = False,
    host: Annotated[str, typer.Option(help="The dashboard's. Any but a loopback address needs tokens.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="The dashboard's; 0 for any free one.")] = DEFAULT_PORT,
    model: flags.ModelFlag = None,
    threshold: flags.ThresholdFlag = None,
    device: flags.DeviceFlag = None,
    workers: flags.WorkersFlag = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Follow a live feed until stopped: on the dashboard, or into Kafka."""
    from stream.feeds.follower import Follower
    from stream.feeds.sieve import Filters
    from stream.feeds.trail import open_trail

    settings, tally = flags.start(model=model, threshold=threshold, device=device, workers=workers), Tally()
    feed, filters = _feed(source, url, hashtag, settings, local=local), Filters(keyword or (), lang or ())
    if kafka and (model or threshold or device or workers):
        raise SettingsError("with --kafka, workers do the scoring; give those flags to `tocsin worker`")
    if settings.brokers and not kafka:
        raise SettingsError("`brokers` is set, so the live state is the workers'; pass --kafka, or unset it")
    driver: AbstractContextManager[Deliver] = _into_kafka(settings) if kafka else _embedded(settings, host, port, tally)
    with open_trail(settings, feed.name) as trail, driver as deliver, stopping_on_signal() as stopping:
        feed.cursor = None if from_now else trail.cursor()
        Follower(feed, filters, trail, tally, stopping).run(deliver)
    if as_json:
        print(tally.to_json().decode())
    else:
        print_rows([
            ("Messages", f"{tally.messages:,}"),
            ("Events passed on", f"{tally.events:,}"),
            *(("Skipped", f"{count:,} ({reason})") for reason, count in tally.skipped.items()),
            ("Dead letters", f"{tally.dead_letters:,}"),
            ("Reconnections", f"{tally.reconnections:,} ({tally.gaps:,} gaps that the server could not fill)"),
        ])  # fmt: skip


def _feed(source: Source, url: str | None, hashtag: str | None, settings: Settings, *, local: bool) -> "Feed":
    from stream.feeds.bluesky import Bluesky
    from stream.feeds.mastodon import Mastodon

    if source is Source.BLUESKY:
        if hashtag or local:
            raise SettingsError("--hashtag and --local are for mastodon; use --keyword")
        return Bluesky(_JETSTREAM if url is None else url)
    if url is None:
        raise SettingsError("name the Mastodon server with --url")
    return Mastodon(url, settings.mastodon_token, hashtag, local=local)


@contextmanager
def _embedded(settings: Settings, host: str, port: int, tally: Tally) -> Iterator["Deliver"]:
    from stream.dashboard.server import address_of, listen, serving
    from stream.drivers.embedded.live import running_live
    from stream.store.database import Store

    with (
        listen(host, port, settings) as listener,
        running_live(settings) as live,
        closing(Store(live.store.location, mostly_reading=True)) as store,
        serving(listener, store, settings, lambda: f"The feed is down: {tally.failure}." if tally.failure else []),
    ):
        print(f"The dashboard is at {address_of(listener)}", file=sys.stderr, flush=True)
        yield live.deliver


@contextmanager
def _into_kafka(settings: Settings) -> Iterator["Deliver"]:
    from stream.drivers.kafka.cluster import connect
    from stream.drivers.kafka.feed import message_of
    from stream.drivers.kafka.publisher import Publisher

    names = Names.of(settings, None)
    with connect(settings, names) as cluster:
        cluster.require_topics()
    with closing(Publisher(settings, names)) as publisher:
        yield lambda records: publisher.publish([message_of(record, live=True) for record in records])
