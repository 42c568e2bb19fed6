import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from uuid import uuid4

import pytest
from hypothesis import settings

from detectors.acim.scorer import DEFAULT_ACIM, AcimScorer
from detectors.detector import Detector
from detectors.first_tier.propagation import Audience
from detectors.inference.device import Device
from detectors.model import DEFAULT_MODEL, Model
from detectors.pretrained.models import PublicModels
from detectors.text.features import features_of
from detectors.ueei.examiner import DEFAULT_UEEI, Examiner
from stream.settings import Settings
from stream.store.database import open_store
from stream.store.engines import live_location
from tests.services import Services
from tests.toy_corpus import WORDS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

TOCSIN = str(Path(sys.executable).with_name("tocsin"))


@pytest.fixture(autouse=True)
def clean_settings(monkeypatch, tmp_path):
    """No test sees the developer's own variables or settings file."""
    for name in [name for name in os.environ if name.startswith("TOCSIN_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TOCSIN_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def detector():
    return Detector(Model.load(DEFAULT_MODEL), Device.CPU, threads=1)


@pytest.fixture(scope="session")
def judge(detector):
    def judge(*texts, audience=Audience(), using=detector):
        return using.judge([features_of(text) for text in texts], [audience] * len(texts))

    return judge


@pytest.fixture
def tocsin():
    def run(*arguments, expect=0, **options):
        done = subprocess.run([TOCSIN, *map(str, arguments)], capture_output=True, text=True, check=False, **options)
        assert done.returncode == expect, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def corpora():
    if "CORPORA" not in os.environ:
        pytest.skip("set CORPORA to the folder of public corpora that docs/model-card.md lists")
    return Path(os.environ["CORPORA"])


def tiny_model(factory, architecture, **shape):
    """Untrained, and small enough to fine-tune in a second."""
    import torch
    import transformers

    folder, vocabulary = factory.mktemp(architecture), ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    transformers.BertTokenizer(vocab={word: number for number, word in enumerate(vocabulary)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(architecture, vocab_size=len(vocabulary), **shape)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return tiny_model(tmp_path_factory, "distilbert", dim=32, n_layers=2, n_heads=2, hidden_dim=64)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return tiny_model(
        tmp_path_factory, "bert", hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=64
    )


@pytest.fixture(scope="session")
def tiny_swin(tmp_path_factory):
    return tiny_model(tmp_path_factory, "swin", embed_dim=4, depths=[1] * 4, num_heads=[1] * 4)


@pytest.fixture(scope="session")
def examiner():
    examiner = Examiner(DEFAULT_UEEI, Device.CPU, threads=1)
    examiner.prepare()
    return examiner


@pytest.fixture(scope="session")
def acim():
    scorer = AcimScorer(DEFAULT_ACIM, Device.CPU, threads=1)
    scorer.prepare()
    return scorer


@pytest.fixture(scope="session")
def services():
    """Real servers, each started when first needed. One that does not start fails its tests."""
    services = Services(f"test-{os.getpid()}")
    yield services
    services.down("--erase")


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    if request.param == "sqlite":
        return tmp_path / "100% state?.sqlite"
    address = request.getfixturevalue("services").settings("postgresql")["TOCSIN_DATABASE"]
    return live_location(Settings(database=address), f"Test.{uuid4().hex}")


@pytest.fixture
def store(location):
    with closing(open_store(location)) as store:
        yield store


@pytest.fixture(scope="session")
def models():
    models = PublicModels(Device.CPU, threads=2)
    models.prepare()
    return models
