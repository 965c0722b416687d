"""`zhusou import`, `export`, `reindex` and `check`."""

import bz2
import gzip
import json
import lzma

import pytest
import zstandard

from indexer.admin import importing
from indexer.admin.check import check_index
from indexer.admin.importing import import_pages
from indexer.admin.page_files.reader import read_pages
from indexer.admin.page_files.rows import BadRow
from indexer.indexing.batch import backlog
from indexer.indexing.run import catch_up, request_reindex
from tests.corpus import Corpus, html, record

RECORDS = [record("a", {"title": "甲", "text": "第一篇"}), record("b", html("<p>第二篇</p>", "乙"))]
LINES = [json.dumps(one, ensure_ascii=False).encode() for one in RECORDS]
CLEAN = b"\n".join(LINES)


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + CLEAN,
        b"\r\n" + b"\r\n \r\n".join(LINES) + b"\r\n\r\n",
        "\n".join(map(json.dumps, RECORDS)).encode(),
        CLEAN.decode().encode("gbk"),
        CLEAN.decode().replace("\n", "\r\n").encode("utf-16"),
        gzip.compress(CLEAN),
        bz2.compress(CLEAN),
        lzma.compress(CLEAN),
    ],
    ids=["bom", "crlf", "escaped", "gbk", "utf-16", "gzip", "bzip2", "xz"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    (tmp_path / "clean").write_bytes(CLEAN)
    (tmp_path / "saved").write_bytes(content)
    clean, saved = ([page.body for page in read_pages([tmp_path / n])] for n in ("clean", "saved"))
    assert len(clean) == 2
    assert saved == clean


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{oops", "not one JSON object"),
        (b"[1]", "one JSON object"),
        (b'{"text": "x"}', "url"),
        (b'{"url": "file:///etc/hosts", "text": "x"}', "url"),
        (b'{"url": "http://a.example/"}', "`text` or `html`"),
        (b'{"url": "http://a.example/", "text": 3}', "must be a string"),
        ('{"url": "http://a.example/", "text": "镕"}'.encode("gbk"), "UTF-8"),
        (b'{"url": "http://a.example/", "text": "x", "published": "13/05/2026"}', "year first"),
        (b"[" * 200_000, "nested"),
        (b'{"url": "http://a.example/#/news/1", "text": "x"}', "what follows #"),
    ],
    ids=range(10),
)
def test_a_bad_row_is_named_and_spoils_no_other(tmp_path, line, cause):
    (tmp_path / "rows").write_bytes(b"\n".join([LINES[0], b"", line, LINES[1]]))
    first, bad, last = read_pages([tmp_path / "rows"])
    assert (bad.where, first.body.url[-1], last.body.url[-1]) == (
        f"{tmp_path}/rows, line 3",
        "a",
        "b",
    )
    assert cause in bad.cause


def test_the_command_keeps_the_good_rows_and_fails_with_one_line(corpus, zhusou):
    result = zhusou("import", "-", input=f"{CLEAN.decode()}\nnonsense\n")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "line 3" in result.stderr
    assert corpus.found("篇") == {"a", "b"}
    assert corpus.sql("SELECT count(*) FROM urls WHERE next_fetch_at IS NOT NULL") == [(0,)]


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstandard.compress])
def test_a_cut_or_damaged_file_is_reported(tmp_path, pack):
    packed = pack(b"\n".join(LINES * 200))
    for damaged in (packed[:-12], packed[:7], packed[:12] + bytes(20) + packed[32:]):
        (tmp_path / "rows").write_bytes(damaged)
        last = list(read_pages([tmp_path / "rows"]))[-1]
        assert isinstance(last, BadRow)
        assert "damaged or cut short" in last.cause


def test_rows_that_differ_only_after_a_hash_do_not_overwrite_each_other(tmp_path):
    rows = [{"url": f"http://a.example/faq#q{n}", "text": str(n)} for n in (1, 2)]
    (tmp_path / "rows").write_text("\n".join(map(json.dumps, rows)))
    first, second = read_pages([tmp_path / "rows"])
    assert first.body.url == "http://a.example/faq"
    assert "what follows #" in second.cause


def test_odd_text_spoils_nothing(corpus, tmp_path):
    texts = ["前\0后", "左\ud800右", "x" * 2_000_000, "一" * 300_000, "1." * 100_000]
    texts.append("".join(map(chr, range(0x3400, 0x4D00))))
    rows = (record(f"p{n}", {"title": "怪文", "text": text}) for n, text in enumerate(texts))
    (tmp_path / "rows").write_text("\n".join(map(json.dumps, rows)))
    import_pages(corpus.database, read_pages([tmp_path / "rows"]))
    assert corpus.search("怪文").total == 6
    assert corpus.found("前 后") | corpus.found("左 右") == {"p0", "p1"}
    assert corpus.found("x" * 3000) == {"p2"}


def test_large_imports_go_through_several_processes(corpus, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_PAGES", 10)
    corpus.add({f"p{n % 45}": f"文章 {n}" for n in range(50)})
    assert corpus.search("文章").total == 45
    assert (corpus.found("2"), corpus.found("47")) == (set(), {"p2"})
    monkeypatch.setattr(backlog, "BATCH_PAGES", 10)
    assert request_reindex(corpus.database) == 45
    catch_up(corpus.database, thorough=True)
    assert check_index(corpus.database) == (45, 0, [])


def test_export_then_import_gives_the_same_pages(corpus, make_database, zhusou, tmp_path):
    pages = {f"通知/{n}": html(f"<nav>菜单</nav><p>正文{n}</p>", "通知") for n in range(5)}
    corpus.add(pages, copy=pages["通知/1"], text={"title": "文", "text": "2026年5月1日\n\n内容"})
    zhusou("export", tmp_path / "all.warc.gz", check=True)
    query = "SELECT url, title, text, published FROM pages ORDER BY url"
    with make_database() as other:
        import_pages(other, read_pages([tmp_path / "all.warc.gz"]))
        assert Corpus(other).sql(query) == corpus.sql(query)
        raw = "SELECT url, content_type, digest FROM raw_pages ORDER BY url"
        assert Corpus(other).sql(raw) == corpus.sql(raw)


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM segment_blocks",
        "UPDATE segment_blocks SET marks = overlay(marks PLACING repeat('o', 9)::bytea FROM 1)",
        "DELETE FROM segments",
        "DELETE FROM page_words",
        "DELETE FROM page_entries",
        "UPDATE page_entries SET digest = digest + 1",
    ],
)
def test_check_finds_damage_and_reindex_mends_it(corpus, damage):
    corpus.add(a="第一篇文章", b="第二篇文章")
    assert check_index(corpus.database).faults == []
    corpus.sql(damage)
    assert check_index(corpus.database).faults
    request_reindex(corpus.database)
    catch_up(corpus.database, thorough=True)
    assert check_index(corpus.database).faults == []
    assert corpus.refresh().search("文章").total == 2


def test_the_commands_tell_what_they_did(corpus, zhusou):
    corpus.add(a="搜索引擎的工作原理")
    assert zhusou("reindex", check=True).stdout == "1 page indexed again.\n"
    assert "agrees" in zhusou("check", check=True).stdout
    assert zhusou("analyze", "搜索引擎的原理 Running", check=True).stdout.split() == [
        "搜索引擎",
        "原理",
        "run",
    ]
    zhusou("words", "add", "synonyms", "原理,道理", check=True)
    answer = json.loads(zhusou("search", "道理", "-别的", "--json", "--explain", check=True).stdout)
    assert (answer["total"], answer["results"][0]["explain"]["user"]) == (1, 0)
    assert "搜索引擎的工作原理" in zhusou("search", "原理", check=True).stdout
