import re
from html import unescape

from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from tests.corpus import import_records
from tests.webapp.support import ID_NUMBER, MARKUP, select, texts, wait_for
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
        assert set(node.attributes) <= {"href", "target", "rel", "class", "tabindex"}
        assert node.attributes.get("href", SITE).startswith(SITE)


def shown(html, term="\0"):
    def find(text):
        return [found.span() for found in re.finditer(term, text)]

    return LexborHTMLParser(sanitise(html, f"{SITE}/a.html", find))


def test_clauses_keep_their_numbers():
    page = shown("<ol start=7 type=a reversed><li value=12 onclick=x>甲</ol><ol start='1 x'></ol>")
    first, second = page.css("ol")
    assert first.attributes == {"start": "7", "type": "a", "reversed": ""}
    assert (page.css_first("li").attributes, second.attributes) == ({"value": "12"}, {})


def test_hidden_text_is_left_out_unless_it_is_what_matched():
    html = (
        "<style>.x{display:none}</style><p>通<font hidden>草稿</font>知</p><div class=x>底稿</div>"
    )
    assert shown(html).text().strip() == "通知"
    assert [node.text() for node in shown(html, "草稿").css(".unshown")] == ["草稿"]
    assert (
        "正文" in shown(f"<div style='display:none'><p>{'正文' * 9}{list(range(99))}</div>").text()
    )


def test_a_list_of_contents_stays_in_the_snapshot():
    links = "<a href='#%E4%B8%80'>1</a><a href='a.html#b'>2</a><a href='#main'>3</a>"
    page = shown(f"{links}<a href='b.html#b'>4</a><h2 id=一>甲</h2><a name=b></a><p id=main>乙")
    *own, other = (a.attributes["href"] for a in page.css("a[href]"))
    assert own == [f"#{node.id}" for node in page.css("[id]")]
    assert "#main" not in own
    assert other == f"{SITE}/b.html#b"


def test_a_long_text_leads_to_its_first_match_and_an_empty_one_says_so(make_web):
    web = make_web()
    long = {"url": f"{SITE}/long", "title": "手册", "text": "前言。\n" * 500 + "学费，学费"}
    import_records(web.database, [long])
    page = wait_for(lambda: (page := snapshot(web, "/long", "q=学费")).status_code == 200 and page)
    assert (len(select(page, "a[href='#match']")), texts(page, "#match")) == (1, ["学费"])
    assert not select(snapshot(web, "/long", "q=住宿"), "a[href='#match']")
    web.sql("UPDATE page_entries SET text = ''")
    assert "No text has been read" in texts(snapshot(web, "/long"), "main .notice")[0]


def test_a_page_that_matched_by_its_pictures_is_shown_as_text(make_web):
    web = make_web(corpus=True)
    web.sql("UPDATE page_entries SET text = text || ' 防溺水'")
    assert texts(snapshot(web, "/list.html", "q=溺水"), ".text mark") == ["溺水"]
    assert select(snapshot(web, "/list.html", "q=溺水&text=0"), ".picture")
