import re
from html import unescape

from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from tests.webapp.support import ID_NUMBER, MARKUP, select, texts
from webapp.views.sanitise import sanitise

SITE = "https://www.example.org"


def snapshot(web, path, query=""):
    return web.get(f"/cache/{web.page_id(SITE + path)}?{query}")


def test_it_runs_and_loads_nothing(web):
    response = snapshot(web, "/list.html")
    assert not select(
        response, "script, link, img, iframe, form, base, [onload], [src], main style"
    )
    assert "url(" not in response.text
    policy = response.headers["Content-Security-Policy"]
    assert policy.startswith("sandbox ")
    assert "default-src 'none'" in policy
    assert "allow-scripts" not in policy
    assert [a.attributes["href"] for a in select(response, "main a[href]")] == [
        f"{SITE}/files/list.html"
    ]
    assert texts(response, ".picture") == ["校门"]
    assert re.search(r"stored on \d{4}-\d\d-\d\d", response.text)


def test_terms_are_marked_and_id_numbers_masked_across_tags(web):
    response = snapshot(web, "/list.html", "q=招生")
    assert texts(response, "main mark") == ["招", "生"]
    for view in (response, snapshot(web, "/list.html", "text=1")):
        assert f"张三 {ID_NUMBER[:3]}" in texts(view, "main")[0]
        assert ID_NUMBER not in texts(view, "main")[0]


def test_a_record_gets_the_text_view(web):
    response = snapshot(web, "/markup", "q=示例")
    assert texts(response, ".text") == [f"示例{MARKUP}"]
    assert texts(response, "mark") == ["示例"]
    assert not select(response, "img, script")


def test_noarchive_has_none(web):
    assert snapshot(web, "/private.html").status_code == 404
    results = web.get("/search?q=简报")
    assert len(select(results, ".result")) == 1
    assert not select(results, "a[href^='/cache']")


def test_markup_hides_no_personal_detail_from_the_mask():
    number = f"<span>7</span><span>{ID_NUMBER[:6]}&nbsp;{ID_NUMBER[6:10]}<br>&shy;{ID_NUMBER[10:]}"
    roster = "".join(f"<tr><td>{n}<td><b>139</b>0000111{n}" for n in range(6))
    shown = sanitise(f"<p>身份证{number}</p><table>{roster}</table>", SITE, lambda text: [])
    assert shown.count("*") == 13 + 6 * 4


def test_what_may_not_be_quoted_is_left_out():
    html = "<p>甲<b data-nosnippet>乙<i>丙</i></b>丁<img alt=戊 data-nosnippet>"
    assert sanitise(html, SITE, lambda _: []) == "<p>甲<b></b>丁</p>"


PIECES = [
    *["<b>", "</b>", "<p>", "<a href='x\"y'>", "</a>", "<td colspan='2 x'>", "<table>", "<svg>"],
    *["<img alt='<i>ab' onerror=x>", "<math>", "<script>", "</script>", "<base href='//['>"],
    *["a", "b", "&amp;", "&lt;u&gt;", "<", ">", '"', "<!--", "-->", "<a href=javascript:x>"],
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_marking_changes_no_text_and_lets_nothing_in(html):
    marked = sanitise(html, SITE, lambda text: [found.span() for found in re.finditer("ab?", text)])
    plain = sanitise(html, SITE, lambda text: [])
    assert unescape(re.sub("</?mark>", "", marked)) == unescape(plain)
    for node in LexborHTMLParser(marked).css("body *"):
        assert node.tag in {"a", "b", "p", "mark", "span", "table", "tbody", "tr", "td"}
        assert set(node.attributes) <= {"href", "target", "rel", "class"}
        assert node.attributes.get("href", SITE).startswith(SITE)
