"""Opens the index, the bank and their models as the settings say. Each import waits until it is needed."""

from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING

from cachetools import LRUCache

from detectors.inference.memory import recall_or_compute
from retrieval.index.interface import Index
from stream.settings import Settings

if TYPE_CHECKING:
    from detectors.arrays import Floats
    from detectors.pretrained.models import PublicModels
    from retrieval.bank.matcher import Matcher
    from retrieval.evidence.verifier import Verifier
    from stream.store.engines import Location

# Every review reloads the bank, and should not embed the earlier reviews' claims again.
_CONFIRMED_VECTORS: "LRUCache[bytes, Floats]" = LRUCache(50_000)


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


def load_matcher(settings: Settings, threads: int, replay: "Location | None" = None) -> "Matcher | None":
    """Over the live bank, and the claims confirmed within a replay. None while there are none."""
    import numpy as np

    from retrieval.bank.matcher import Bank, Matcher, bank_text
    from stream.store.bank import BankStore
    from stream.store.database import Store
    from stream.store.engines import live_location

    claims, models = [], public_models(settings, threads)
    for location in filter(None, dict.fromkeys((live_location(settings, settings.topic_prefix), replay))):
        with closing(Store(location)) as store:
            claims += BankStore(store).load()
    if not claims:
        return None
    unembedded = [bank_text(check) for check, vector in claims if vector is None]
    embedded = iter(recall_or_compute(_CONFIRMED_VECTORS, unembedded, lambda new: map(np.copy, models.embed(new))))
    vectors = np.array([next(embedded) if vector is None else vector for _, vector in claims], np.float32)
    return Matcher(Bank([check for check, _ in claims], vectors), models)
