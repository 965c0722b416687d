"""The snippet is a page's best passage, and the hit names its section and opens there."""

import re
from urllib.parse import unquote

import pytest

from tests.corpus import SITE, Corpus, html, name_of

PROSE = "学校各单位应当按照职责分工，认真做好相关工作，保证教学秩序正常。"
CLAUSE = "第三十条 学生因病不能参加考试的，应当在考前提交医院证明，经批准后可以缓考。"


def section(number, heading, text, level=2):
    return f'<h{level} id="s{number}">{heading}</h{level}><p>{PROSE * 3}{number}</p><p>{text}</p>'


def article(body, title, head=""):
    return html(f"<article><h1>{title}</h1>{body}</article>", title, head)


PAGES = {
    "manual": article(
        "".join(section(n, f"其他事项{n}", PROSE * 4) for n in range(6))
        + section(6, "学籍", PROSE * 4)
        + section(7, "休学", "休学须经学院同意，期限为一年。" + PROSE * 2, level=3)
        + section(8, "宿舍", "宿舍每晚熄灯，违者批评。" + PROSE * 2)
        + section(9, "教室", "教室每晚熄灯，违者批评。" + PROSE * 2),
        "学生手册",
    ),
    "law": article(
        "".join(f"<p>第{n}条 {PROSE}</p>" for n in range(1, 30))
        + f"<p>{CLAUSE}</p><p>第三十一条 {PROSE}</p>",
        "考试规则",
    ),
    "apart": article(
        "<p>第1条 入住时缴纳押金。</p>"
        + "".join(f"<p>第{n}条 {PROSE}</p>" for n in range(2, 9))
        + "<p>第9条 退宿时交还钥匙。</p>",
        "住宿办法",
    ),
    "scattered": f"医院在东门。{PROSE * 12}证明在西门。{PROSE * 12}考试在南门。",
    "paragraph": PROSE * 9 + "天文台，望远镜。" + PROSE * 9,
    "table": article(
        "<table>"
        + "".join(f"<tr><td>部门{n}</td><td>{PROSE}</td><td>6100{n}</td></tr>" for n in range(20))
        + f"<tr><td>保卫处</td><td>{PROSE}</td><td>62119</td></tr></table>",
        "通讯录",
    ),
    "limited": article(
        f"<p>限量摘要。{PROSE}</p>", "甲", '<meta name=robots content="max-snippet:12">'
    ),
    "unquoted": article(
        f"<p>不许摘要。{PROSE}</p>", "乙", '<meta name=robots content="nosnippet">'
    ),
    "partly": article(f"<p>{PROSE}</p><p data-nosnippet>内部口令是芝麻开门。</p>", "丙"),
    "expired": article(
        "<p>过期活动</p>", "丁", '<meta name=robots content="unavailable_after: 2020-01-01">'
    ),
}


@pytest.fixture(scope="module")
def corpus(make_database):
    with make_database() as database:
        yield Corpus(database).add(PAGES)


def first(corpus, query):
    hit = corpus.search(query).results[0]
    return hit, re.sub("</?mark>", "", hit.snippet)


def test_words_that_meet_in_a_passage_beat_scattered_ones_and_the_clause_is_shown_whole(corpus):
    assert corpus.ranked("医院 证明 考试") == ["law", "scattered"]
    assert first(corpus, "医院 证明 考试")[1] == CLAUSE


def test_a_snippet_that_lacks_a_word_ends_with_whole_clauses_of_the_next_best_passage(corpus):
    hit, snippet = first(corpus, "押金 钥匙")
    assert sorted(snippet.split(" … ")) == ["第1条 入住时缴纳押金。", "第9条 退宿时交还钥匙。"]
    assert set(re.findall("<mark>(.*?)</mark>", hit.snippet)) == {"押金", "钥匙"}
    assert first(corpus, "押金")[1] == "第1条 入住时缴纳押金。"


def test_a_hit_names_the_headings_above_it_and_opens_at_their_id(corpus):
    hit, snippet = first(corpus, "休学 期限")
    assert (hit.url, hit.link, hit.section) == (SITE + "manual", SITE + "manual#s7", "学籍 › 休学")
    assert "期限为一年" in snippet


def test_a_passage_with_no_id_is_linked_by_its_text(corpus):
    hit, _ = first(corpus, "缓考")
    url, quote = hit.link.split("#:~:text=")
    assert url == hit.url
    assert "缓考" in unquote(quote)
    assert unquote(quote) in CLAUSE
    assert re.fullmatch(r"(%[0-9A-F]{2}|\w)+", quote, re.ASCII)


def test_a_long_manual_shows_other_sections_that_answer_as_well(corpus):
    hit, _ = first(corpus, "熄灯")
    shown = {(hit.section, hit.link), *hit.sections}
    assert shown == {("宿舍", SITE + "manual#s8"), ("教室", SITE + "manual#s9")}


def test_a_row_of_a_table_is_not_parted(corpus):
    assert f"保卫处\n{PROSE}\n62119" in first(corpus, "保卫处")[1]


def test_a_long_paragraph_is_cut_at_sentences_and_no_phrase_is_lost_at_a_cut(corpus):
    _, snippet = first(corpus, "望远镜")
    assert "望远镜" in snippet
    assert len(snippet) <= 200
    assert snippet.startswith(("学校", "天文台"))
    assert snippet.endswith("。")
    whole = PAGES["paragraph"]
    for start in range(whole.index("天文台") - 120, whole.index("天文台"), 20):
        phrase = whole[start : whole.index("望远镜") + 3]
        assert corpus.found(f'"{phrase}"') == {"paragraph"}


def test_publishers_limits_on_snippets_hold(corpus):
    assert 0 < len(first(corpus, "限量摘要")[1]) <= 12
    hit, snippet = first(corpus, "不许摘要")
    assert (name_of(hit), snippet, hit.link) == ("unquoted", "", hit.url)
    hit, snippet = first(corpus, "芝麻开门")
    assert (name_of(hit), snippet) == ("partly", PROSE)
    assert corpus.found("过期活动", insider=True) == set()
    assert not corpus.searcher.is_visible(corpus.id_of("expired"), insider=True)
