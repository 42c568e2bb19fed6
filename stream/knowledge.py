"""Opens the index, the bank and the larger models as the settings say. Each import waits until it is needed."""

from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING

import structlog
from cachetools import LRUCache

from retrieval.index.interface import Index
from stream.settings import Settings

if TYPE_CHECKING:
    from detectors.acim.scorer import AcimScorer
    from detectors.arrays import Floats
    from detectors.detector import Detector
    from detectors.pretrained.models import PublicModels
    from detectors.training.views import EvidenceSource
    from detectors.ueei.examiner import Examiner
    from retrieval.bank.matcher import Matcher
    from retrieval.evidence.verifier import Verifier
    from retrieval.sketches import Sketcher
    from stream.stages.detect import Teller
    from stream.store.bank import Banked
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


def load_examiner(settings: Settings) -> "Examiner":
    from detectors.ueei.examiner import DEFAULT_UEEI, Examiner

    return Examiner(settings.ueei_model or DEFAULT_UEEI, settings.device, settings.cores)


def prepare_examiner(settings: Settings) -> None:
    load_examiner(settings).prepare()


def load_acim(settings: Settings, threads: int) -> "AcimScorer":
    from detectors.acim.scorer import DEFAULT_ACIM, AcimScorer

    return AcimScorer(settings.acim_model or DEFAULT_ACIM, settings.device, threads)


def training_evidence(settings: Settings) -> "EvidenceSource":
    from detectors.training.views import NO_EVIDENCE
    from retrieval.evidence.brief import brief_evidence

    if (index := open_index(settings)).live_generation() is None:
        structlog.get_logger().warning("there is no index, so UEEI goes without evidence; see `tocsin index add`")
        return NO_EVIDENCE
    return brief_evidence(index, public_models(settings, settings.cores))


def load_sketcher(settings: Settings, threads: int, detector: "Detector") -> "Sketcher":
    from retrieval.sketches import Sketcher

    return Sketcher(public_models(settings, threads), detector.model.screen.ngrams.rarity)


def load_matcher(settings: Settings, threads: int) -> "Matcher | None":
    """Over the whole live bank. None while it is empty."""
    return _matcher(_claims(settings, None), public_models(settings, threads))


def load_tellers(
    settings: Settings, threads: int, sketcher: "Sketcher", replay: "Location | None" = None
) -> "list[Teller]":
    """For the stream: over the live bank, and the claims confirmed within a replay."""
    from retrieval.bank.confirmed import ConfirmedPosts
    from retrieval.bank.stance import StanceReader

    claims, models = _claims(settings, replay), public_models(settings, threads)
    posts = [check for check, _ in claims if check.post_id]
    matcher = _matcher([own for own in claims if not own[0].post_id], models)
    tellers: list[Teller | None] = [matcher, ConfirmedPosts(posts, sketcher, StanceReader(models)) if posts else None]
    return list(filter(None, tellers))


def _claims(settings: Settings, replay: "Location | None") -> "list[Banked]":
    from stream.store.bank import BankStore
    from stream.store.database import Store
    from stream.store.engines import live_location

    claims = []
    for location in filter(None, (live_location(settings, settings.topic_prefix), replay)):
        with closing(Store(location)) as store:
            claims += BankStore(store).load()
    return claims


def _matcher(claims: "list[Banked]", models: "PublicModels") -> "Matcher | None":
    import numpy as np

    from retrieval.bank.matcher import Bank, Matcher, bank_text

    unembedded = [bank_text(check) for check, vector in claims if vector is None]
    embedded = iter(models.embed_new(unembedded, _CONFIRMED_VECTORS))
    vectors = np.array([next(embedded) if vector is None else vector for _, vector in claims], np.float32)
    return Matcher(Bank([check for check, _ in claims]), vectors, models) if claims else None
