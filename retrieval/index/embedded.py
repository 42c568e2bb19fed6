"""The index in a folder, on Tantivy."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import orjson
import tantivy
from tantivy import Occur

from detectors.errors import first_line
from retrieval.errors import NoIndexError, SearchError
from retrieval.index.interface import Index, Pages, Passage, Query, Writer

_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_text_field("page", tokenizer_name="raw", index_option="basic")
    .add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    .add_text_field("title_terms", tokenizer_name="whitespace", index_option="freq")
    .add_bytes_field("passage", stored=True)
    .build()
)
_LIVE_FILE = "live"
_WRITER_BYTES = 256_000_000


class _Writer:
    def __init__(self, writer: tantivy.IndexWriter) -> None:
        self._writer = writer

    def put(self, pages: Pages) -> None:
        for key, entries in pages.items():
            self._writer.delete_documents_by_term("page", key)
            for passage, terms, title_terms in entries:
                document = tantivy.Document(page=key, terms=terms, title_terms=title_terms)
                document.add_bytes("passage", orjson.dumps(tuple(passage)))
                self._writer.add_document(document)

    def commit(self) -> None:
        self._writer.commit()


class EmbeddedIndex(Index):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opened: tuple[str, tantivy.Index] | None = None

    def __str__(self) -> str:
        return str(self._folder)

    def size(self) -> int:
        with self._searcher() as searcher:
            return searcher.num_docs

    def frequencies(self, terms: Sequence[str]) -> list[int]:
        with self._searcher() as searcher:
            return [searcher.doc_freq("terms", term) for term in terms]

    def search(self, queries: Sequence[Query]) -> list[list[Passage]]:
        with self._searcher() as searcher:
            found = [searcher.search(_compiled(query), query.limit, count=False).hits for query in queries]
            return [[Passage(*orjson.loads(searcher.doc(at)["passage"][0])) for _, at in hits] for hits in found]

    def live_generation(self) -> str | None:
        pointer = self._folder / _LIVE_FILE
        with self._explained():
            return pointer.read_text() if pointer.exists() else None

    def generations(self) -> list[str]:
        return [path.parent.name for path in self._folder.glob("*/meta.json")]

    @contextmanager
    def writer(self, generation: str) -> Iterator[Writer]:
        with self._explained():
            (self._folder / generation).mkdir(parents=True, exist_ok=True)
            # One thread keeps passages in their order, and with it the order of equal scores.
            writer = tantivy.Index(_SCHEMA, str(self._folder / generation)).writer(_WRITER_BYTES, num_threads=1)
            try:
                yield _Writer(writer)
            finally:
                writer.wait_merging_threads()

    def publish(self, generation: str) -> None:
        before, draft = self.live_generation(), self._folder / f"{_LIVE_FILE}.draft"
        with self._explained():
            draft.write_text(generation)
            draft.replace(self._folder / _LIVE_FILE)
        if before and before != generation:
            self.discard(before)

    def discard(self, generation: str) -> None:
        # A reader that has it open keeps its mapped files.
        shutil.rmtree(self._folder / generation, ignore_errors=True)

    @contextmanager
    def _searcher(self) -> Iterator[tantivy.Searcher]:
        generation = self.live_generation()
        if generation is None:
            raise NoIndexError
        with self._explained():
            if not self._opened or self._opened[0] != generation:
                # Tantivy then follows commits by itself, within half a second.
                self._opened = generation, tantivy.Index.open(str(self._folder / generation))
            yield self._opened[1].searcher()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        # Tantivy raises ValueError for everything.
        except (ValueError, OSError) as error:
            raise SearchError(f"cannot use the index in {self._folder}: {first_line(error)}") from None


def _compiled(query: Query) -> tantivy.Query:
    def term(field: str, value: str) -> tantivy.Query:
        return tantivy.Query.term_query(_SCHEMA, field, value, "freq")

    return tantivy.Query.boolean_query([
        *((Occur.Must, tantivy.Query.const_score_query(term("terms", value), 0)) for value in query.required),
        *((Occur.Should, term("terms", value)) for value in query.scored),
        *((Occur.Should, term("title_terms", value)) for value in query.in_title),
    ])  # fmt: skip
