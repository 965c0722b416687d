"""The mapped copies of segments: PostgreSQL is the truth, and they can always be made again."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from indexer.base.errors import ZhusouError
from indexer.index.local.folder import copies_folder
from indexer.search.searcher import Searcher
from indexer.search.types import SearchRequest
from indexer.store.backup import restore_backup, write_backup
from tests.corpus import SITE, Corpus

PAGES = {"a": "图书馆周末开放", "b": "食堂供应机密菜谱"}


def copies(corpus):
    return sorted(copies_folder(corpus.database).iterdir())


def flip_a_byte(path):
    with path.open("r+b") as file:
        file.seek(path.read_bytes().index("周末".encode()))
        file.write(b"\xff")


@pytest.mark.parametrize(
    "spoil", [os.unlink, lambda path: os.truncate(path, 0), flip_a_byte], ids=["lost", "cut", "bit"]
)
@pytest.mark.parametrize("is_running", [False, True])
def test_a_spoilt_copy_is_made_again(corpus, spoil, is_running):
    before = corpus.add(PAGES).search("图书馆").results
    [path] = copies(corpus)
    spoil(path)
    searching = corpus.refresh() if is_running else Corpus(corpus.database)
    assert searching.search("图书馆 ").results == before


def test_another_machine_makes_its_own_once_however_many_workers_ask(corpus, tmp_path, monkeypatch):
    corpus.add(PAGES).search("图书馆")
    monkeypatch.setenv("ZHUSOU_DATA", str(tmp_path / "elsewhere"))

    def total(_):
        searcher = Searcher(corpus.database)
        try:
            return searcher.search(SearchRequest("图书馆")).total
        finally:
            searcher.close()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(total, range(3))) == [1, 1, 1]
    [path] = copies(corpus)
    assert tmp_path in path.parents
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700


def test_a_takedown_erases_the_page_from_the_copies_without_a_search(corpus, zhusou):
    def is_kept():
        return any("机密菜谱".encode() in path.read_bytes() for path in copies(corpus))

    corpus.add(PAGES).search("食堂")
    assert is_kept()
    zhusou("remove", SITE + "b", check=True)
    assert not is_kept()
    assert corpus.refresh().found("图书馆") == {"a"}
    assert not is_kept()


def test_a_change_of_weights_replaces_the_copy(corpus):
    corpus.add(PAGES).search("食堂")
    [before] = copies(corpus)
    corpus.set("format.title", 50).search("食堂")
    [after] = copies(corpus)
    assert after != before


def test_a_folder_that_cannot_be_written_is_named(corpus, tmp_path, monkeypatch):
    (tmp_path / "segments").write_text("a file in the folder's place")
    monkeypatch.setenv("ZHUSOU_DATA", str(tmp_path))
    with pytest.raises(ZhusouError, match=f"local copy cannot be kept in {tmp_path}"):
        Corpus(corpus.database).add(PAGES).search("食堂")


def test_a_page_that_a_restore_brings_back_is_found_though_the_copy_lacks_it(corpus, tmp_path):
    corpus.add({f"p{n}": f"图书馆第{n}阅览室" for n in range(20)} | PAGES)
    write_backup(corpus.database.engine, tmp_path / "before")
    corpus.add(b="食堂暂停供应")
    for path in copies_folder(corpus.database).glob("*"):
        path.unlink()
    assert corpus.refresh().found("菜谱") == set()
    corpus.searcher.close()
    corpus.database.engine.dispose()
    restore_backup(corpus.database.engine, tmp_path / "before", replace=True)
    assert Corpus(corpus.database).found("菜谱") == {"b"}


def test_a_page_whose_text_was_cut_short_shows_no_other_pages_text(corpus):
    corpus.add(a="图书馆周末开放。" * 20, b=PAGES["b"])
    corpus.sql("UPDATE page_entries SET text = '图书' WHERE url = %(url)s", url=SITE + "a")
    [hit] = corpus.search("周末").results
    assert "食堂" not in hit.snippet
