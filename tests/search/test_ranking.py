"""Each signal, alone, changes the order. The page that should win is always added last."""

import re
from pathlib import Path

import pytest

from tests.corpus import SITE, html, name_of

FILLER = "今天天气晴朗，同学们在操场上活动。" * 4


def page(body, title="页面", head=""):
    return html(f"<article>{body}<p>{FILLER}</p></article>", title, head)


@pytest.mark.parametrize(
    ("query", "worse", "better"),
    [
        ("图书馆", "图书馆，教室。" + FILLER, "图书馆，图书馆。" + FILLER),
        ("图书馆", "图书馆。" + FILLER * 3, "图书馆。" + FILLER),
        ("图书馆", FILLER + "图书馆。", "图书馆。" + FILLER),
        ("图书馆", page("<p>图书馆</p><p>甲</p>"), page("<p><b>图书馆</b></p><p>乙</p>")),
        ("图书馆", page("<p><b>图书馆</b></p><p>甲</p>"), page("<h1>图书馆</h1><p>乙</p>")),
        ("图书馆", page("<p>图书馆</p>", "体育馆"), page("<p>体育馆</p>", "图书馆")),
        ("卫生纸", "卫生纸巾。" + FILLER, "卫生纸，巾。" + FILLER),
        ("减肥方法", f"减肥。{FILLER}方法。", f"{FILLER}减肥方法。"),
        ("减肥方法", "方法，减肥。" + FILLER, "减肥，方法。" + FILLER),
        ("图书馆", "图书馆", "图书馆。" + FILLER),
    ],
    ids="frequency length early bold h1 title whole-word nearness exact thin".split(),  # noqa: SIM905
)
def test_a_text_signal(corpus, query, worse, better):
    others = {f"other{n}": f"{n}" + FILLER * 8 for n in range(3)}
    assert corpus.add(others, worse=worse, better=better).ranked(query) == ["better", "worse"]


def test_a_lone_english_word_is_better_with_its_stop_words(corpus):
    corpus.add(worse="a loop, for once", better="a for loop, once")
    assert corpus.ranked("for loop") == ["better", "worse"]


def test_a_heading_is_not_diluted_by_a_long_page(corpus):
    sections = "".join(f"<h2>第{n}节</h2><p>{FILLER}</p>" for n in range(30))
    corpus.add(
        {f"other{n}": f"{n}{FILLER}" for n in range(20)},
        mention=page("<p>参见图书馆</p>"),
        manual=page(f"{sections}<h2>图书馆</h2>"),
    )
    assert corpus.ranked("图书馆") == ["manual", "mention"]


def test_the_rarer_word_counts_for_more(corpus):
    corpus.add(
        {f"other{n}": f"我们第{n}次出发" for n in range(8)},
        worse={"title": "我们", "text": "冥王星很远"},
        better={"title": "冥王星", "text": "我们很远"},
    )
    assert corpus.ranked("我们冥王星") == ["better", "worse"]


def test_format_weights_are_settings(corpus):
    corpus.add(bold=page("<p><b>图书馆</b></p><p>甲</p>"), heading=page("<h2>图书馆</h2><p>乙</p>"))
    assert corpus.ranked("图书馆")[0] == "heading"
    assert corpus.set("format.bold", 50).ranked("图书馆")[0] == "bold"


def fans(target, count, anchor="这里", **attributes):
    rel = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return {
        f"fan-{target}-{n}": page(
            f'<p>{target}{n} 同学推荐<a href="/{target}"{rel}>{anchor}</a>看看。</p>'
        )
        for n in range(count)
    }


def test_link_weight_can_outweigh_the_text_without_a_reindex(corpus):
    corpus.add(fans("linked", 5), wordy="食堂，食堂，食堂。" + FILLER, linked="食堂。" + FILLER)
    assert corpus.ranked("食堂") == ["wordy", "linked"]
    corpus.set("rank.term", 0.1).set("rank.link", 0.8).set("rank.user", 0.1)
    assert corpus.ranked("食堂") == ["linked", "wordy"]


def twins(**more):
    return {"worse": "食堂甲。" + FILLER[:30], "better": "食堂乙。" + FILLER[:30], **more}


def test_page_rank_ignores_nofollow(corpus):
    corpus.add(twins() | fans("worse", 5, rel="nofollow") | fans("better", 1))
    assert corpus.ranked("食堂") == ["better", "worse"]


def test_template_links_count_for_less(corpus):
    menu = '<nav><a href="/worse">去</a></nav><p>第{}篇文章的正文写在这里，很长很长。</p>'
    corpus.add(twins() | {f"m{n}": html(menu.format(n)) for n in range(4)} | fans("better", 1))
    assert corpus.ranked("食堂") == ["better", "worse"]


def test_links_count_through_redirects_and_copies(corpus):
    corpus.sql(
        """INSERT INTO urls (url, state, reason, redirect_to)
           VALUES (%(old)s, 'redirected', '', %(new)s)""",
        old=SITE + "old",
        new=SITE + "better-copy",
    )
    corpus.add(twins(**{"better-copy": twins()["better"]}) | fans("old", 2))
    assert corpus.ranked("食堂") == ["better", "worse"]


def test_anchor_text_ranks_and_finds_but_never_excludes(corpus):
    corpus.add(twins() | fans("worse", 1, "餐厅") | fans("better", 1, "食堂"))
    assert [name for name in corpus.ranked("食堂") if "fan" not in name] == ["better", "worse"]
    assert "worse" in corpus.found("餐厅 食堂")
    assert "worse" in corpus.found("食堂 -餐厅")
    assert "worse" not in corpus.found("同学推荐")
    corpus.add({"fan-worse-0": "链接没有了"})
    assert corpus.found("餐厅") == set()


def test_words_around_an_anchor_add_weight(corpus):
    around = {
        f"fan-{name}": page(f'<p>我喜欢{word}<a href="/{name}">这里</a>的环境，常常去。</p>')
        for name, word in (("worse", "操场"), ("better", "食堂"))
    }
    ranked = corpus.add(twins() | around).ranked("食堂")
    assert ranked.index("better") < ranked.index("worse")


def click(corpus, name, visitors, position=2, days_ago=0):
    corpus.sql(
        """INSERT INTO clicks (query, page_id, position, visitor, at)
           SELECT '食堂', %(id)s, %(position)s, unnest(%(visitors)s),
                  now() - %(days)s * interval '1 day'""",
        id=corpus.id_of(name),
        position=position,
        visitors=visitors,
        days=days_ago,
    )


def test_clicks_of_several_visitors_move_a_result_and_one_visitor_cannot(corpus):
    corpus.add(twins())
    click(corpus, "better", [1] * 500)
    assert corpus.ranked("食堂") == ["worse", "better"]
    click(corpus, "better", [2, 3])
    assert corpus.ranked("食堂") == ["better", "worse"]
    assert corpus.set("rank.user", 0).ranked("食堂") == ["worse", "better"]


@pytest.mark.parametrize("worse", [{"position": 1}, {"days_ago": 60}])
def test_clicks_count_for_less_at_the_top_and_with_age(corpus, worse):
    corpus.add(twins())
    click(corpus, "worse", [1, 2, 3], **worse)
    click(corpus, "better", [4, 5, 6])
    assert corpus.ranked("食堂") == ["better", "worse"]


def test_cosine_is_another_model(corpus):
    corpus.add(
        varied="图书馆，图书馆，食堂，操场，宿舍，教室，礼堂，实验室",
        plain="安静，" * 40 + "图书馆",
    )
    assert corpus.ranked("图书馆") == ["varied", "plain"]
    corpus.set("rank.model", "cosine")
    best = (
        corpus.add(pure={"title": "图书馆", "text": ""}).search("图书馆", explain=True).results[0]
    )
    assert name_of(best) == "pure"
    assert best.explain["term"] == pytest.approx(0.75, abs=1e-3)


def test_a_pin_comes_first_for_its_query_alone(corpus):
    corpus.add(twins(menu="今日菜单"))
    for name in ("menu", "better"):
        corpus.sql("INSERT INTO pins (query, url) VALUES ('食堂', %(url)s)", url=SITE + name)
    answer = corpus.search(" 食堂")
    assert [(name_of(r), r.pinned) for r in answer.results] == [
        ("menu", True),
        ("better", True),
        ("worse", False),
    ]
    assert answer.total == 2
    assert corpus.ranked("食堂 天气") == ["worse", "better"]


def test_explanations_add_up_to_the_score_that_ranks(corpus):
    corpus.add(twins(titled={"title": "食堂", "text": "天气"}) | fans("better", 2, "食堂"))
    click(corpus, "better", [1, 2, 3])
    signals = set()
    for query in ("食堂", "食堂 天气", "食堂的饭菜天天好"):
        plain, explained = corpus.search(query), corpus.search(query, explain=True)
        for ranked, result in zip(
            plain.results + plain.partial, explained.results + explained.partial, strict=True
        ):
            parts = result.explain
            assert result.score == pytest.approx(ranked.score, abs=1e-5)
            assert parts["term"] + parts["link"] + parts["user"] == result.score
            assert sum(detail["value"] for detail in parts["details"]) == pytest.approx(
                result.score
            )
            signals |= {detail["signal"] for detail in parts["details"]}
    assert signals >= {
        "bm25f",
        "passages",
        "title",
        "nearness",
        "characters",
        "anchor",
        "pagerank",
        "clicks",
    }


def test_at_most_1000_are_ranked_in_one_order_across_pages(corpus):
    corpus.add({f"p{n}": f"课程 {'安排' * (n % 7)} 表 {n}" for n in range(1100)})
    pages = [corpus.search("课程 表", page=number) for number in range(1, 12)]
    results = [result for answer in pages for result in answer.results]
    assert {answer.total for answer in pages} == {1100}
    assert len({result.id for result in results}) == len(results) == 1000
    assert [r.score for r in results] == sorted((r.score for r in results), reverse=True)
    assert corpus.ranked("课程 表", page=3, size=10) == [name_of(r) for r in results[20:30]]


def test_diagnosis_names_what_is_missing_or_where_the_page_ranks(corpus):
    corpus.add(twins())
    diagnose, page_id = corpus.searcher.diagnose, corpus.id_of("better")
    assert diagnose(page_id, "食堂").rank == 2
    assert diagnose(page_id, "食堂 宿舍 -天气 filetype:pdf")[1:4] == (
        ["宿舍"],
        ["-天气", "filetype:pdf"],
        None,
    )
    assert not diagnose(10**12, "食堂").indexed


def test_the_worked_example_in_the_docs_is_true(corpus):
    manual = (Path(__file__).parents[2] / "docs/ranking.md").read_text("utf-8")
    pages = re.findall(r"^\| ([ABC]) \| (\S+) \| (\S+) \|", manual, re.MULTILINE)
    corpus.add({name: {"title": title, "text": text} for name, title, text in pages})
    [result] = corpus.search("减肥方法", explain=True).results
    parts = re.findall(r"^\| (term|link) \| (\w+).* \| ([\d.]+) \|$", manual, re.MULTILINE)
    assert [
        (d["part"], d["signal"], f"{d['value']:.4f}") for d in result.explain["details"]
    ] == parts
    assert f"Its score is {result.score:.3f}." in manual
