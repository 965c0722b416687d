"""A fault in our own code costs no page."""

import pytest

from indexer.base.errors import ZhusouError
from indexer.base.reasons import Reason
from indexer.extract import parse
from indexer.indexing import writer
from indexer.indexing.run import catch_up, request_reindex


def break_for(monkeypatch, module, name, word):
    working = getattr(module, name)

    def broken(first, *arguments):
        if word in str(first):
            raise KeyError("oops")
        return working(first, *arguments)

    monkeypatch.setattr(module, name, broken)


@pytest.mark.parametrize(("module", "name"), [(writer, "build"), (parse, "_read_record")])
def test_a_fault_stops_the_run_and_the_old_versions_stay(corpus, monkeypatch, module, name):
    names = {f"p{number}" for number in range(8)}
    corpus.add({name: f"旧版文章 {name}" for name in names})
    with monkeypatch.context() as patch:
        break_for(patch, module, name, "school.example")
        with pytest.raises(ZhusouError, match="a fault in Zhusou kept"):
            corpus.add({name: f"新版文章 {name}" for name in names})
    assert corpus.refresh().found("旧版") == names

    request_reindex(corpus.database)
    catch_up(corpus.database)
    assert corpus.refresh().found("新版") == names


def test_a_page_that_cannot_be_indexed_holds_up_no_other(corpus, monkeypatch):
    break_for(monkeypatch, writer, "build", "/bad")
    with pytest.raises(ZhusouError, match=r"/bad \(KeyError"):
        corpus.add(a="好文章", bad="坏文章", c="新文章")
    assert corpus.add(d="老文章").found("文章") == {"a", "c", "d"}
    assert corpus.sql("SELECT reason FROM urls WHERE state = 'failed'") == [(Reason.FAULT,)]
