from uuid import uuid4

import pytest

from tests.stream.kafka.deployment import Deployment


@pytest.fixture
def bare(services, monkeypatch, detector, acim, examiner):
    """Settings for topics and a store that do not exist yet."""
    variables = services.settings("kafka", "postgresql") | {"TOCSIN_TOPIC_PREFIX": f"t{uuid4().hex[:10]}"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    deployment = Deployment()
    yield deployment
    deployment.close()


@pytest.fixture
def live(bare):
    with bare.cluster() as cluster:
        cluster.create_topics(partitions=3)
    return bare
