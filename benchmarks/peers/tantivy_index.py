"""jieba + tantivy. `python -m benchmarks.peers.tantivy_index FILE FOLDER` indexes JSON Lines."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import jieba
from tantivy import Document, Index, Occur, Query, SchemaBuilder, SnippetGenerator

from benchmarks.corpus import Record, read_records
from benchmarks.peers.words import GAP, cut_record, parse

_SNIPPET_BYTES = 400


@contextmanager
def writing(folder: Path) -> Iterator[Callable[[Record], object]]:
    """Yield a function that adds a record which is already cut. All is searchable on leaving."""
    schema = SchemaBuilder()
    schema.add_text_field("url", stored=True, tokenizer_name="raw", index_option="basic")
    schema.add_text_field("host", tokenizer_name="raw", index_option="basic")
    schema.add_bytes_field("title", stored=True)
    schema.add_text_field("text", stored=True)
    writer = Index(schema.build(), str(folder)).writer()
    yield lambda one: writer.add_document(
        Document(url=one.url, host=one.host, title=one.title.encode(), text=one.text)
    )
    writer.commit()
    writer.wait_merging_threads()


class Tantivy:
    def __init__(self, folder: str) -> None:
        index = Index.open(folder)
        self._schema, self._searcher = index.schema, index.searcher()

    def parse(self, typed: str) -> Query:
        (words, is_phrase, host), schema = parse(typed), self._schema
        if is_phrase and len(words) > 1:
            parts = [Query.phrase_query(schema, "text", [*words])]
        else:
            parts = [Query.term_query(schema, "text", word, "freq") for word in words]
        if host:
            parts.append(Query.term_query(schema, "host", host, "basic"))
        return (
            parts[0] if len(parts) == 1 else Query.boolean_query([(Occur.Must, q) for q in parts])
        )

    def top(self, query: Query) -> Any:
        return self._searcher.search(query, 10, count=True)

    def search(self, typed: str) -> dict[str, Any]:
        query = self.parse(typed)
        found, results = self.top(query), []
        snippets = SnippetGenerator.create(self._searcher, query, self._schema, "text")
        snippets.set_max_num_chars(_SNIPPET_BYTES)
        for score, address in found.hits:
            page = self._searcher.doc(address)
            snippet = snippets.snippet_from_doc(page).to_html().replace(GAP, "")
            url, title = page["url"][0], page["title"][0].decode()
            results.append({"url": url, "title": title, "score": score, "snippet": snippet})
        return {"total": found.count, "results": results}


def main(file: str, folder: str) -> None:
    jieba.initialize()  # once, before the fork; then jieba gets every core
    with Pool() as pool, writing(Path(folder)) as add:
        for record in pool.imap_unordered(cut_record, read_records(Path(file)), 50):
            add(record)


if __name__ == "__main__":
    main(*sys.argv[1:])
