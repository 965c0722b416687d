"""Equal pages, near-copies and stitched pages."""

import random

from opencc import OpenCC

from indexer.indexing.deletes import drop_pages
from indexer.indexing.run import catch_up
from indexer.store.locks import lock_writers
from tests.corpus import SITE, html, name_of

WORDS = """学校 教师 学生 课程 研究 发展 会议 活动 组织 建设 管理 服务 质量 项目 计划 合作 交流 国际
文化 历史 技术 创新 实验 图书 体育 比赛 获得 举办 参加 完成 推进 提高 加强 开展
讨论 报告 专家""".split()  # noqa: SIM905


def paragraphs(chance, count=5):
    return ["".join(chance.choices(WORDS, k=chance.randint(15, 40))) + "。" for _ in range(count)]


def drop(corpus, name):
    page_id = corpus.id_of(name)
    with corpus.database.engine.begin() as conn:
        lock_writers(conn)
        drop_pages(conn, [page_id])
    catch_up(corpus.database)
    corpus.refresh()


def states(corpus):
    rows = corpus.sql("SELECT url, state, detail FROM urls")
    return {url.removeprefix(SITE): (state, detail) for url, state, detail in rows}


def test_equal_pages_are_one_result_at_the_best_address_and_a_copy_takes_over(corpus):
    corpus.add({"news/a?print=1": "放假通知"}).add({"news/a": "放假通知", "news/a/b": "放假通知"})
    assert (corpus.ranked("放假"), corpus.search("放假").total) == (["news/a"], 1)
    assert states(corpus)["news/a?print=1"] == ("duplicate", SITE + "news/a")

    corpus.add({"news/a": "开学通知"})
    assert corpus.ranked("放假") == ["news/a/b"]
    assert states(corpus)["news/a?print=1"] == ("duplicate", SITE + "news/a/b")
    drop(corpus, "news/a/b")
    assert corpus.ranked("放假") == ["news/a?print=1"]


def test_the_canonical_address_is_the_best(corpus):
    page = html("<p>放假通知</p>", "通知", f'<link rel="canonical" href="{SITE}long/address">')
    assert corpus.add({"a": page, "long/address": page}).ranked("放假") == ["long/address"]


def test_reposts_fold_under_their_originals(corpus):
    chance, traditional = random.Random(3), OpenCC("s2tw")
    edits = [
        lambda lines: [
            "".join(c + chance.choice(["", "", "", *"的地得"]) for c in p) for p in lines
        ],
        lambda lines: chance.sample(lines, len(lines)),
        lambda lines: [traditional.convert(line) for line in lines],
        lambda lines: [*lines, "（来源：校园新闻网 责任编辑：王小明）转载请注明出处"],
    ]
    originals = [paragraphs(chance, chance.randint(2, 6)) for _ in range(80)]
    corpus.add({f"o{n}": {"title": f"x{n}", "text": "\n".join(p)} for n, p in enumerate(originals)})
    corpus.add(
        {
            f"r{n}": {"title": f"x{n} 转", "text": "\n".join(edits[n % 4](lines))}
            for n, lines in enumerate(originals)
        }
    )
    shown = [corpus.search(f"x{n}") for n in range(80)]
    assert {answer.total for answer in shown} == {2}
    folded = [
        [(name_of(r), [name_of(s) for s in r.similar]) for r in answer.results]
        == [(f"o{n}", [f"r{n}"])]
        for n, answer in enumerate(shown)
    ]
    assert sum(folded) >= 76
    assert corpus.ranked("x5 转") == ["r5"]


def test_notices_that_differ_in_a_name_or_number_are_each_found(corpus):
    form = "\n".join(paragraphs(random.Random(5), 3))
    names = [
        a + b + c
        for a in "赵钱孙李周"
        for b in "文武建志春秋晓海永立"
        for c in "华明军芳娟强磊敏涛霞"
    ]
    corpus.add(
        {f"n{n}": f"关于{name}同学的公示，编号{7000 + n}。\n{form}" for n, name in enumerate(names)}
    )
    for n, name in enumerate(names):
        assert corpus.ranked(name, size=1) == corpus.ranked(str(7000 + n), size=1) == [f"n{n}"]
    assert len(corpus.found("公示")) == 500


def originality(corpus, name):
    query = "SELECT originality FROM pages WHERE url = %(url)s"
    return corpus.sql(query, url=SITE + name)[0][0]


def test_a_page_stitched_from_others_is_unoriginal_until_they_go(corpus):
    chance = random.Random(9)
    sources = {f"s{n}": paragraphs(chance) for n in range(4)}
    corpus.add({name: "\n".join(lines) for name, lines in sources.items()})
    corpus.add(stitched="\n".join([lines[1] for lines in sources.values()] + paragraphs(chance, 1)))
    assert (originality(corpus, "s0"), round(originality(corpus, "stitched"), 2)) == (1, 0.2)
    assert all(not result.similar for result in corpus.search("学校 OR 教师 OR 学生").results)
    drop(corpus, "s0")
    corpus.add(s1="改写了")
    assert round(originality(corpus, "stitched"), 2) == 0.6


def test_an_earlier_page_that_arrives_later_is_the_original(corpus):
    text = "\n".join(paragraphs(random.Random(2)))
    corpus.add(repost={"title": "转载", "text": text, "published": "2026-06-01"})
    corpus.add(source={"title": "原文", "text": text, "published": "2026-05-01"})
    assert corpus.ranked(text[:4]) == ["source"]
    assert (originality(corpus, "source"), originality(corpus, "repost")) == (1, 0)
