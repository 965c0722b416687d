"""The relevance benchmark: its made-up campus, its measures and its kept indexes."""

import json
import lzma
import re
from datetime import date
from html import unescape
from unittest.mock import Mock
from urllib.parse import urljoin

import pytest

from benchmarks import measures, relevance
from benchmarks.campus.pages import Campus
from benchmarks.judged_sets import CampusSet, Question

PASSAGE = "保管人发现入库仓储物有变质或者其他损坏的，应当及时通知存货人。"


def hits(*urls, snippet=""):
    return [{"url": url, "snippet": snippet} for url in urls]


@pytest.mark.parametrize("day", [date(2027, 1, 1), date(2028, 2, 29), date(2030, 9, 18)])
def test_the_campus_is_whole_on_any_day(day):
    pages = list(Campus(day).pages())
    urls = {page.url for page in pages}
    html = {page.url: page.content.decode() for page in pages if page.content_type == "text/html"}
    linked = {
        urljoin(url, unescape(href))
        for url, text in html.items()
        for href in re.findall('href="(.+?)"', text)
    }
    assert len(pages) == len(urls) > 500
    assert linked == urls
    assert not any("{" in text for text in html.values())
    questions = CampusSet().questions(day)
    assert len({question.text for question in questions}) == 150
    assert sum(question.held_out for question in questions) == 50
    assert all(question.grades and question.grades.keys() <= urls for question in questions)


def test_a_label_names_the_current_edition_or_that_of_a_year():
    campus = Campus(date(2030, 9, 1))
    html = {page.url: page.content for page in campus.pages()}
    for label, year in {"national_day": 2029, "national_day@-3": 2027}.items():
        original, repost = campus.urls(label)
        title = f"<title>关于{year}年国庆节".encode()
        assert title in html[original]
        assert title in html[repost]


def test_ranks_are_scored_to_the_tenth_hit():
    question = Question("", {"a": 2, "b": 1, "c": 0})
    assert measures.ndcg(question, hits("a", "b")) == 1
    assert measures.ndcg(question, hits("b", "c", "a")) == pytest.approx(0.7602, abs=1e-4)
    assert measures.reciprocal_rank(question, hits("c", "b")) == 0.5
    assert measures.reciprocal_rank(question, hits(*"x" * 10, "a")) == 0


@pytest.mark.parametrize(
    ("urls", "snippet", "shown"),
    [
        ("xxa", PASSAGE.replace("仓储", "<mark>仓储</mark>"), True),
        ("a", PASSAGE[:11], True),
        ("a", PASSAGE[:10], False),
        ("a", "另" * 200 + PASSAGE, False),
        ("xxxa", PASSAGE, False),
    ],
)
def test_an_answer_is_shown_by_an_early_snippet_of_the_right_page(urls, snippet, shown):
    question = Question("", {"a": 1}, (("a", PASSAGE),))
    assert measures.answer_shown(question, hits(*urls, snippet=snippet)) == shown


def test_hits_come_in_the_order_that_a_visitor_sees():
    def answer(total, correction, shown):
        return Mock(total=total, correction=correction, as_json=lambda: shown)

    answers = {
        "right": answer(1, "wrong", {"partial": [3], "results": [2], "leading": [1]}),
        "wrong": answer(0, "right", {"partial": [4], "results": []}),
    }
    assert [relevance.visible_hits(answers.get, query) for query in answers] == [[1, 2, 3]] * 2


def test_a_site_is_scored_again_from_its_kept_index(tmp_path, capsys):
    site, url = tmp_path / "sites/laws", "https://laws.example/1.html"
    site.mkdir(parents=True)
    page = json.dumps({"url": url, "html": f"<title>仓储合同</title><p>{PASSAGE}</p>"})
    (site / "pages.jsonl.xz").write_bytes(lzma.compress(page.encode()))
    rows = ({"q": q, "answers": [{"url": url, "text": PASSAGE}]} for q in ("保管人", "zebra"))
    (site / "questions.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for _ in range(2):
        relevance.run(tmp_path, ["laws"], work=tmp_path / "work", misses=True)
        printed = capsys.readouterr().out
        assert "| laws | MRR@10 | 2 | 0.500 |\n| laws | Answer shown | 2 | 0.500 |" in printed
        assert "- zebra" in printed
        (site / "pages.jsonl.xz").unlink(missing_ok=True)


def test_a_beir_set_is_scored_with_each_signal_off(tmp_path, capsys):
    folder = tmp_path / "relevance/laws"
    folder.mkdir(parents=True)
    (folder / "corpus.jsonl").write_text(json.dumps({"_id": "d", "title": "", "text": PASSAGE}))
    (folder / "queries.jsonl").write_text(json.dumps({"_id": "q", "text": "保管人"}))
    (folder / "qrels.tsv").write_text("query-id\tcorpus-id\tscore\nq\td\t1\n")
    relevance.run(tmp_path, ["laws"], signals=True)
    printed = capsys.readouterr().out
    assert "| laws | nDCG@10 | 1 | 1.000 |" in printed
    assert printed.count("| Gain from ") == len(relevance.WITHOUT)
