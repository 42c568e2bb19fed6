import http.client
import json
from contextlib import closing
from urllib.parse import urlsplit

import pytest


def test_the_search_server_starts_on_loopback_and_stops(services):
    address = urlsplit(services.up("elasticsearch")["TOCSIN_ELASTICSEARCH"])
    with closing(http.client.HTTPConnection(address.hostname, address.port, timeout=60)) as connection:
        connection.request("GET", "/_nodes/http")
        (node,) = json.load(connection.getresponse())["nodes"].values()
        assert node["http"]["bound_address"] == [f"127.0.0.1:{address.port}"]
        connection.close()
        services.down("elasticsearch")
        with pytest.raises(ConnectionRefusedError):
            connection.connect()
