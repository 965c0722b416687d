"""A small index for a test to fill and search."""

from indexer.admin.importing import import_pages
from indexer.admin.page_files.jsonl import page_of_record
from indexer.admin.takedown import parse_target, take_down
from indexer.indexing.run import catch_up
from indexer.search.searcher import Searcher
from indexer.search.types import SearchRequest
from indexer.store.settings import save_setting
from indexer.store.sql import run

SITE = "https://school.example/"


def html(body, title="", head=""):
    return f"<html><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def record(name, page):
    """A page is markup, a text, or the fields of a record. Its name is its path or its URL."""
    if isinstance(page, str):
        page = {"html": page} if page.startswith("<") else {"title": "页", "text": page}
    return {"url": name if "://" in name else SITE + name, **page}


def import_records(database, records):
    return import_pages(database, map(page_of_record, records))


def name_of(page):
    return page.url.removeprefix(SITE)


class Corpus:
    def __init__(self, database):
        self.database = database
        self.searcher = Searcher(database)

    def add(self, pages=None, **named):
        pages = {**(pages or {}), **named}
        import_records(self.database, [record(name, page) for name, page in pages.items()])
        return self.refresh()

    def refresh(self):
        """Spare the test the moment that a searcher waits before it looks again."""
        views = self.searcher._views
        views._lease = views._lease._replace(until=0)
        return self

    def set(self, name, value):
        with self.database.engine.begin() as conn:
            save_setting(conn, name, str(value))
        return self.refresh()

    def take_down(self, typed):
        with self.database.engine.begin() as conn:
            removal = take_down(conn, parse_target(conn, typed))
        catch_up(self.database, thorough=True)
        return removal

    def sql(self, statement, **parameters):
        with self.database.engine.begin() as conn:
            rows = run(conn, statement, **parameters)
        self.refresh()
        return rows

    def id_of(self, name):
        return self.sql("SELECT id FROM urls WHERE url = %(url)s", url=record(name, {})["url"])[0][
            0
        ]

    def search(self, query, **options):
        return self.searcher.search(SearchRequest(query, **{"size": 100, **options}))

    def ranked(self, query, **options):
        return [name_of(result) for result in self.search(query, **options).results]

    def found(self, query, **options):
        results = self.search(query, **options).results
        return {name_of(page) for result in results for page in (result, *result.similar)}
