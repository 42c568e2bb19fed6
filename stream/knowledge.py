"""Opens the index, the bank and their models as the settings say. Each import waits until it is needed."""

from functools import cache
from typing import TYPE_CHECKING

from retrieval.index.interface import Index
from stream.settings import Settings

if TYPE_CHECKING:
    from detectors.pretrained.models import PublicModels
    from retrieval.bank.matcher import Matcher
    from retrieval.evidence.verifier import Verifier


def open_index(settings: Settings) -> Index:
    if settings.elasticsearch is None:
        from retrieval.index.embedded import EmbeddedIndex

        return EmbeddedIndex(settings.home.expanduser() / "index")
    from retrieval.index.elastic import ElasticIndex

    address, key = settings.elasticsearch.get_secret_value(), settings.elasticsearch_api_key
    secret = key.get_secret_value() if key else None
    return ElasticIndex(address, settings.elasticsearch_index, secret, settings.elasticsearch_ca_file)


@cache
def public_models(settings: Settings, threads: int) -> "PublicModels":
    from detectors.pretrained.models import PublicModels

    return PublicModels(settings.device, threads)


def prepare_models(settings: Settings) -> None:
    public_models(settings, 1).prepare()


def load_verifier(settings: Settings, index: Index) -> "Verifier":
    from retrieval.evidence.verifier import Verifier

    return Verifier(index, public_models(settings, settings.cores))


def load_matcher(settings: Settings, threads: int) -> "Matcher | None":
    """None while the bank is empty."""
    from retrieval.bank.matcher import Bank, Matcher
    from stream.store.bank import live_bank

    with live_bank(settings) as stored:
        checks, vectors = stored.load()
    return Matcher(Bank(checks, vectors), public_models(settings, threads)) if checks else None
