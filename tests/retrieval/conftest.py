import os
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from retrieval.index.building import build
from stream.knowledge import open_index
from stream.settings import Settings
from tests.services import Services


@pytest.fixture(scope="session")
def secure_search():
    services = Services(f"test-{os.getpid()}-secure")
    try:
        variables = services.up("elasticsearch", "--secure")
        yield {name.removeprefix("TOCSIN_").lower(): value for name, value in variables.items()}
    finally:
        services.down("--erase")


@pytest.fixture(params=["tantivy", "elasticsearch"])
def index(request):
    if request.param == "tantivy":
        return open_index(Settings())
    return open_index(Settings(**request.getfixturevalue("secure_search"), elasticsearch_index=uuid4().hex))


@pytest.fixture
def add(index, tmp_path):
    def add(pages, job=None, rebuild=False, **options):
        with ThreadPoolExecutor(1) as executor:
            return build(index, pages, tmp_path / "jobs" / (job or uuid4().hex), executor, rebuild=rebuild, **options)

    return add
