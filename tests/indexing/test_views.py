"""The index as SQL shows it."""

import re
from pathlib import Path

import pytest

from indexer.analysis.fields import Field, weight_of_format
from indexer.store.settings import load_settings
from tests.corpus import SITE, Corpus, html

EXAMPLES = re.findall(
    r"```sql\n(.*?)```", (Path(__file__).parents[2] / "docs/sql.md").read_text("utf-8"), re.DOTALL
)


@pytest.fixture(scope="module")
def manual(make_database):
    with make_database() as database:
        yield (
            Corpus(database)
            .add(kernel="旧版本的软件包", empty="<html></html>")
            .add(
                engine=html("<h1><b>搜索引擎</b></h1><p>它的原理</p>", "首页"),
                apt=html('<p>软件包管理，<a href="/kernel">内核</a><a href="/empty">空</a></p>'),
                kernel=html("<p>内核负责管理内存，内核很小</p>", "Kernels"),
            )
        )


@pytest.mark.parametrize("statement", EXAMPLES, ids=range(len(EXAMPLES)))
def test_each_documented_query_gives_rows(manual, statement):
    assert manual.sql(statement)


def test_the_and_search_finds_what_search_finds(manual):
    assert [url for url, _ in manual.sql(EXAMPLES[1])] == [SITE + "apt"]
    assert manual.found("软件包 管理") == {"apt"}


def test_a_word_has_its_count_formats_weight_and_positions(manual):
    columns = "url, count, density, formats, weight, positions"
    for view in ("forward_index", "inverted_index"):
        assert manual.sql(f"SELECT {columns} FROM {view} WHERE term = '搜索引擎'") == [
            (SITE + "engine", 1, 0.25, ["h1", "bold"], 26, [2])
        ]


def test_the_three_views_agree_and_leave_out_former_versions(manual):
    forward = manual.sql("SELECT * FROM forward_index ORDER BY page_id, term")
    assert forward == manual.sql("SELECT * FROM inverted_index ORDER BY page_id, term")
    counts = dict(manual.sql("SELECT term, page_count FROM terms"))
    assert counts == dict(manual.sql("SELECT term, count(*) FROM forward_index GROUP BY term"))
    assert (counts["内核"], counts["软件包"], counts["kernel"]) == (2, 1, 1)
    assert not counts.keys() & {"的", "旧版本"}


def test_page_counts_are_exact_before_they_are_next_saved(corpus, monkeypatch):
    corpus.add(a="内核", b="内核 驱动")
    monkeypatch.setattr("indexer.indexing.maintenance.update_common_words", lambda *_, **__: None)
    corpus.add(b="驱动 内存", c="驱动")
    counts = dict(corpus.sql("SELECT term, page_count FROM terms"))
    assert counts == {"页": 3, "内核": 1, "驱动": 2, "内存": 1}


def test_sql_weighs_formats_as_ranking_does(corpus):
    for _ in range(2):
        with corpus.database.engine.connect() as conn:
            expected = weight_of_format(load_settings(conn))
        assert corpus.sql("SELECT format_weights()") == [(expected,)]
        corpus.set("format.occurrence", 7).set("format.alt", 3).set("format.bold", 9)
    assert expected[Field.H1] == 19


def test_every_table_view_and_column_has_a_comment(manual):
    assert not manual.sql(
        """SELECT relname, attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
           WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v') AND attnum > 0
             AND relname <> 'alembic_version'
             AND (obj_description(c.oid) IS NULL OR col_description(c.oid, attnum) IS NULL)"""
    )
