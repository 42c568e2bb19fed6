"""The index on Elasticsearch: an alias for the live generation, and an index for each."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from elasticsearch import ApiError, Elasticsearch, NotFoundError, TransportError
from elasticsearch.helpers import BulkIndexError, bulk
from elasticsearch.serializer import OrjsonSerializer

from detectors.errors import first_line
from retrieval.errors import NoIndexError, SearchError
from retrieval.index.interface import Index, Pages, Passage, Query, Writer

_TERMS = {"type": "text", "analyzer": "whitespace", "index_options": "freqs"}
_MAPPINGS = {
    "dynamic": False,
    "properties": {"terms": _TERMS, "title_terms": _TERMS},
    "_source": {"excludes": ["terms", "title_terms"]},
}
# One shard scores by the whole index's statistics, as the embedded back end does.
_SETTINGS = {"number_of_shards": 1, "auto_expand_replicas": "0-1"}
_SECONDS_TO_READ, _SECONDS_TO_WRITE = 10, 120


class _Writer:
    """A passage's id is its page's key and its number, and each says how many the page has."""

    def __init__(self, client: Elasticsearch, name: str) -> None:
        self._client, self._name = client, name

    def put(self, pages: Pages) -> None:
        firsts = self._client.mget(index=self._name, ids=[f"{key}-0" for key in pages], source_includes="of")["docs"]
        _raise_for_items(firsts)
        # The surplus goes first, while the old first passage still says how much there is.
        self._bulk(
            {"_op_type": "delete", "_id": f"{key}-{number}"}
            for (key, entries), old in zip(pages.items(), firsts, strict=True)
            for number in range(len(entries), old["_source"]["of"] if old["found"] else 0)
        )
        # Then the first passages, so that no passage is ever stored beyond what they say.
        for firsts_now in (True, False):
            self._bulk(
                {"_id": f"{key}-{number}", "of": len(entries), **entry._asdict(), "passage": list(entry.passage)}
                for key, entries in pages.items()
                for number, entry in enumerate(entries)
                if (number == 0) == firsts_now
            )

    def commit(self) -> None:
        """Elasticsearch has logged each write before it answers."""

    def _bulk(self, actions: Iterator[dict[str, Any]]) -> None:
        bulk(self._client, actions, index=self._name, chunk_size=2000, max_retries=5, ignore_status=404)


class ElasticIndex(Index):
    def __init__(self, address: str, alias: str, api_key: str | None = None, ca_file: Path | None = None) -> None:
        parts = urlsplit(address)
        server = parts.netloc.rpartition("@")[2]
        # The client wants a port.
        port = "" if server.rpartition(":")[2].isdecimal() else ":443" if parts.scheme == "https" else ":80"
        self._address, self._alias = f"{parts.scheme}://{server}{port}{parts.path}", alias
        options: dict[str, Any] = {"ca_certs": str(ca_file)} if ca_file and parts.scheme == "https" else {}
        if api_key:
            options["api_key"] = api_key
        elif parts.username:
            options["basic_auth"] = (unquote(parts.username), unquote(parts.password or ""))
        with self._explained():
            self._client = Elasticsearch(
                self._address, request_timeout=_SECONDS_TO_READ, max_retries=1, serializer=OrjsonSerializer(), **options
            )

    def __str__(self) -> str:
        return f"{self._alias} on Elasticsearch at {self._address}"

    def size(self) -> int:
        return self._counts([{"match_all": {}}])[0]

    def frequencies(self, terms: Sequence[str]) -> list[int]:
        return self._counts([{"term": {"terms": term}} for term in terms])

    def search(self, queries: Sequence[Query]) -> list[list[Passage]]:
        bodies = [{"query": _compiled(query), "size": query.limit, "track_total_hits": False} for query in queries]
        return [[Passage(*hit["_source"]["passage"]) for hit in found["hits"]] for found in self._search(bodies)]

    def live_generation(self) -> str | None:
        with self._explained():
            try:
                return next(map(self._generation, self._client.indices.get_alias(name=self._alias)), None)
            except NotFoundError:
                return None

    def generations(self) -> list[str]:
        with self._explained():
            return list(map(self._generation, self._client.indices.get_alias(index=self._name("*"))))

    @contextmanager
    def writer(self, generation: str) -> Iterator[Writer]:
        client, name = self._client.options(request_timeout=_SECONDS_TO_WRITE), self._name(generation)
        with self._explained():
            if not client.indices.exists(index=name):
                client.indices.create(index=name, mappings=_MAPPINGS, settings=_SETTINGS)
            yield _Writer(client, name)
            client.indices.refresh(index=name)

    def publish(self, generation: str) -> None:
        before = self.live_generation()
        actions = [{"add": {"index": self._name(generation), "alias": self._alias}}]
        if before and before != generation:
            actions.append({"remove_index": {"index": self._name(before)}})
        with self._explained():
            self._client.indices.update_aliases(actions=actions)

    def discard(self, generation: str) -> None:
        with self._explained():
            self._client.indices.delete(index=self._name(generation), ignore_unavailable=True)

    def _name(self, generation: str) -> str:
        return f"{self._alias}.{generation}"

    def _generation(self, name: str) -> str:
        return name.removeprefix(self._name(""))

    def _counts(self, queries: list[dict[str, Any]]) -> list[int]:
        bodies = [{"query": query, "size": 0, "track_total_hits": True} for query in queries]
        return [found["total"]["value"] for found in self._search(bodies)]

    def _search(self, bodies: list[dict[str, Any]]) -> list[dict[str, Any]]:
        if not bodies:
            return []
        with self._explained():
            searches = [line for body in bodies for line in ({"allow_partial_search_results": False}, body)]
            responses = self._client.msearch(index=self._alias, searches=searches)["responses"]
        _raise_for_items(responses)
        return [response["hits"] for response in responses]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except BulkIndexError as error:
            _raise_for_items([outcome for item in error.errors for outcome in item.values()])
            raise
        except ApiError as error:
            hint = "; check the credentials and their privileges" if error.status_code in (401, 403) else ""
            raise SearchError(f"{self} refused: {error.status_code} {first_line(error.message)}{hint}") from None
        except (TransportError, ValueError) as error:
            raise SearchError(f"cannot reach {self}: {first_line(error)}") from None


def _raise_for_items(items: Sequence[dict[str, Any]]) -> None:
    """A request of many items succeeds even when they fail."""
    for error in filter(None, (item.get("error") for item in items)):
        if error["type"] == "index_not_found_exception":
            raise NoIndexError
        raise SearchError(f"Elasticsearch refused: {error['type']}: {str(error.get('reason'))[:200]}")


def _compiled(query: Query) -> dict[str, Any]:
    if not (query.required or query.scored or query.in_title):
        return {"match_none": {}}
    should = [{"term": {"terms": term}} for term in query.scored]
    should += [{"term": {"title_terms": term}} for term in query.in_title]
    return {"bool": {"filter": [{"term": {"terms": term}} for term in query.required], "should": should}}
