"""The benchmarks' inputs: passages, queries and the site to crawl."""

import gzip
import json
import lzma
import re

from benchmarks.bench import Bench
from benchmarks.corpus import Record, articles, cut_passages, read_records, write_records
from benchmarks.queries import make_queries
from benchmarks.saved_pages import saved_pages
from benchmarks.site import site_pages

TEXT = (
    "图书馆在寒假期间照常开放自习室。读者可以通过网络续借图书和期刊！\n"
    "计算机网络中心提供电子邮件服务，请使用 webmail 或 outlook 登录。\n"
    "研究生招生考试的报名时间已经公布。体育馆每天晚上举办羽毛球比赛。"
)
RECORDS = [Record(f"https://s{n % 3}.example/{n}.html", f"<通知> {n}", TEXT) for n in range(40)]


def test_a_seed_picks_the_articles(tmp_path):
    (tmp_path / "articles").mkdir()
    lines = write_records(tmp_path / "all.jsonl", RECORDS).read_bytes()
    (tmp_path / "articles/part.jsonl.xz").write_bytes(lzma.compress(lines))
    first, second = (
        set(read_records(articles(Bench(tmp_path, tmp_path, seed=seed), 25).path))
        for seed in (0, 1)
    )
    assert len(first) == len(second) == 25
    assert first != second
    assert first | second <= set(RECORDS)


def test_passages_are_as_many_as_asked_and_end_with_their_sentences():
    passages = cut_passages(RECORDS, 150)
    assert len({passage.url for passage in passages}) == 150
    assert all(passage.text in TEXT and passage.text[-1] in "。！" for passage in passages)


def test_queries_are_distinct_mixed_and_seeded():
    queries = make_queries(RECORDS, 2, seed=1)
    assert len({query.text for query in queries}) == len(queries)
    assert len({query.kind for query in queries[:10]}) == 10
    assert all(query.text.strip('"') in TEXT for query in queries if query.kind == "phrase")
    assert queries == make_queries(RECORDS, 2, seed=1) != make_queries(RECORDS, 2, seed=2)


def test_the_site_has_no_broken_link_no_orphan_no_copy_and_no_other_host(tmp_path):
    html = """<base href="//a.example/"><meta name=robots content=noindex><title>新闻</title>
        <A HREF='https://b.example/1'>链接</A><img data-src=//c.example/2.jpg>
        <script>go("http:\\/\\/d.example:81/")</script>
        <p>学校今天举行了开学典礼。</p><p>版权所有，未经许可不得转载。</p>"""
    (tmp_path / "pages/zh-news").mkdir(parents=True)
    row = json.dumps({"html": html, "text": "学校今天举行了开学典礼。"})
    (tmp_path / "pages/zh-news/pages.jsonl.gz").write_bytes(gzip.compress(row.encode()))
    pages = dict(site_pages(RECORDS, 0, saved_pages(tmp_path, 0)))
    targets = {path for html in pages.values() for path in re.findall('href="(.+?)"', html)}
    assert targets - {"/"} == pages.keys() - {"/index.html"}
    assert "<h1>&lt;通知&gt; 0</h1>" in pages["/s0/0.html"]
    assert not re.search(r"\.example|noindex", "".join(pages.values()))
    assert len(set(pages.values())) == len(pages)
    assert "开学典礼" in pages["/s1/1.html"]
    assert "开学典礼" not in pages["/s3/3.html"]
    assert "版权所有，未经许可" in pages["/s3/3.html"]
