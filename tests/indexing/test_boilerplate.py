"""What repeats across a site matches on one page."""

import pytest

from tests.corpus import html

TOPICS = ["数学", "物理", "化学", "生物", "地理", "音乐", "美术", "体育"]
LAYOUTS = {
    "semantic": "<nav>{menu}</nav><main>{content}</main><footer>{footer}</footer>",
    "table": "<table><tr><td>{menu}</td></tr><tr><td>{content}</td></tr>"
    "<tr><td>{footer}</td></tr></table>",
}
MENU = '<a href="/">首页</a> <a href="/about/past">历史</a> <a href="/about/map">地图</a>'
FOOTER = "本校位于青山脚下，欢迎各界朋友来访，总机 88886666，工作日全天有人接听，节假日请留言。"
SHARED = "请同学们按时到校，遵守纪律，注意安全。"


def page(layout, topic):
    content = f"<h1>{topic}竞赛</h1><p>{topic}竞赛将在下周举行。</p><p>{SHARED}</p><p>{topic}组</p>"
    return html(LAYOUTS[layout].format(menu=MENU, content=content, footer=FOOTER), "青山中学")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_menu_and_footer_match_once_even_if_the_template_is_learnt_late(corpus, layout):
    for topic in TOPICS:
        corpus.add({f"news/{TOPICS.index(topic)}": page(layout, topic)})
    corpus.add({"": page(layout, "欢迎"), "about/past": page(layout, "往事")})

    assert corpus.found("88886666") == {""}
    assert corpus.found("历史") == {"", "about/past"}
    assert corpus.search("遵守纪律").total == 10
    assert corpus.search("数学").results[0].title.startswith("数学竞赛")
    assert not corpus.sql("SELECT url FROM pages WHERE text LIKE '%%总机%%'")

    corpus.add({"": "首页改版了"})
    assert len(corpus.found("88886666") - {""}) == corpus.search("88886666").total == 1


def test_boilerplate_passes_from_a_copy_to_a_page_of_the_same_batch(corpus):
    home = page("semantic", "欢迎")
    corpus.add({"http://school.example/": home, "": home, "a": page("semantic", "数学")})
    assert corpus.found("88886666") == {""}


def test_boilerplate_that_one_page_alone_has_still_matches(corpus):
    pages = {
        f"p{n}": html(f"<p>正文{n}在此。</p><footer>值班电话 600{n}</footer>") for n in range(4)
    }
    assert corpus.add(pages).found("6002") == {"p2"}


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        (html("<p>秘密</p>", head='<meta name="robots" content="noindex">'), "noindex"),
        ("<html><body></body></html>", "no text"),
    ],
)
def test_a_page_that_stops_qualifying_leaves_the_index(corpus, markup, reason):
    corpus.add(a="秘密").add(a=markup)
    assert corpus.found("秘密") == set()
    assert corpus.sql("SELECT state, reason FROM urls") == [("skipped", reason)]
