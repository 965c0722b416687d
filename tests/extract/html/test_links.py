import pytest

from indexer.extract.html.links import MAX_PAGER_PAGES
from indexer.extract.model.document import Link, LinkKind, RawPage
from indexer.extract.parse import parse

NEWS = "http://example.cn/news/"


def found(parsed):
    return [(link.url.removeprefix(NEWS), link.kind) for link in parsed.links]


def test_anchor_and_context(page):
    parsed = page(
        "<p>上</p><p>请看<a href=b rel='NoFollow'>招生<b>简章</b></a>全文<a href='#x'>顶</a>"
    )
    assert parsed.links == [Link(NEWS + "b", "招生简章", "请看 全文顶", True, LinkKind.ANCHOR, 1)]


@pytest.mark.parametrize(
    "html",
    [
        "<a href=b><img alt='招生 简章'></a>",
        "<a href=b title='招生 简章'>招…</a>",
        "<a href=b><h3>招生</h3><p>简章</p></a>",
        "<a href=b><h3>招生</h3>简章</a>",
        "<map><area href=b alt='招生 简章'></map>",
    ],
)
def test_anchor_text(page, html):
    assert [link.anchor for link in page(html).links] == ["招生 简章"]


def test_a_closed_menu_is_followed(page):
    menu = "".join(f"<li><a href={n}>更多</a>" for n in range(9))
    assert len(page(f"<ul style='display:none'>{menu}</ul>").links) == 9


def test_a_gbk_page_sends_its_query_in_gbk():
    body = RawPage(NEWS, '<a href="/列表?类=通知">表</a>'.encode("gbk"), "text/html; charset=gbk")
    assert parse(body).links[0].url == "http://example.cn/%E5%88%97%E8%A1%A8?%C0%E0=%CD%A8%D6%AA"


def test_a_late_base_is_obeyed(page):
    parsed = page(f"<head><!--{'x' * 5000}--><base href='/other/'></head><a href=b>b</a>")
    assert parsed.links[0].url == "http://example.cn/other/b"


def test_frames_and_feeds(page):
    parsed = page(
        "<link rel=alternate type='application/rss+xml' href=rss>"
        "<frameset><frame src=top><frame src=main><noframes><a href=plain>文字版</a></noframes>"
    )
    assert found(parsed) == [
        ("top", LinkKind.FRAME),
        ("main", LinkKind.FRAME),
        ("plain", LinkKind.ANCHOR),
        ("rss", LinkKind.FEED),
    ]


@pytest.mark.parametrize(
    "html",
    [
        '<div pdfsrc="f/通知.pdf"></div>',
        '<embed src="f/通知.pdf">',
        '<iframe src="v/viewer.html?file=..%2Ff%2F通知.pdf"></iframe>',
        "<script>show('f/通知.pdf', '.pdf', name + '.doc', '*.pdf')</script>",
        r'<script>var o = {"url": "f\/通知.pdf"}</script>',
    ],
)
def test_embedded_documents(page, html):
    assert found(page(html)) == [("f/%E9%80%9A%E7%9F%A5.pdf", LinkKind.EMBED)]


def test_a_pager_written_by_script(page):
    script = '<script>createPageHTML({}, 0, "index", "shtml")</script>'
    pages = [(f"index_{n}.shtml", LinkKind.PAGER) for n in range(1, 89)]
    assert found(page(script.format(89))) == pages
    assert len(page(script.format(999_999_999)).links) < MAX_PAGER_PAGES


def test_canonical(page):
    tag = "<link rel=canonical href={}>"
    assert page(tag.format("b") * 2).canonical == NEWS + "b"
    assert page(tag.format("b") + tag.format("c")).canonical is None


@pytest.mark.parametrize(
    ("html", "target"),
    [
        ("<meta http-equiv=Refresh content=\"0; URL='b'\">", NEWS + "b"),
        ("<meta http-equiv=refresh content='9;url=b'>正在跳转", NEWS + "b"),
        ("<script>window.location.href = 'b';</script>", NEWS + "b"),
        ("<script>location.replace('b')</script>Redirecting…", NEWS + "b"),
        ("<body onload=\"top.location='b'\">", NEWS + "b"),
        ("<noscript><meta http-equiv=refresh content='0;url=b'></noscript>正文", None),
        ("<meta http-equiv=refresh content=300>正文", None),
        ("<meta http-equiv=refresh content='0;url=a.html'>正文", None),
        ("<script>if (phone) location = 'b'</script><p>明天停课。", None),
    ],
)
def test_forwarding(page, html, target):
    parsed = page(html)
    assert (parsed.refresh, parsed.problem) == (target, None)


def test_a_page_with_text_of_its_own_is_not_a_forward(page):
    parsed = page("<meta http-equiv=refresh content='0;url=b'><p>" + "正文很长。" * 50)
    assert (parsed.refresh, found(parsed)) == (None, [("b", LinkKind.ANCHOR)])


@pytest.mark.parametrize(
    ("html", "header", "expected"),
    [
        ("<meta name=ROBOTS content='NoIndex,noarchive'>", "", (True, False, True)),
        ("<meta name=zhusou content=none>", "", (True, True, False)),
        ("<meta name=googlebot content=noindex>", "", (False, False, False)),
        ("<meta name=robots content='max-image-preview:none'>", "", (False, False, False)),
        ("", "googlebot: noindex, nofollow\nnoarchive", (False, False, True)),
        ("", "Zhusou: nofollow", (False, True, False)),
        ("", "Zhusou/0.2: noindex", (True, False, False)),
        ("", "otherbot/2.1: noindex, nofollow, *: noarchive", (False, False, True)),
        ("<meta http-equiv=X-Robots-Tag content=noindex>", "", (True, False, False)),
        ("", "unavailable_after: Friday, 25 Jun 2100 15:00:00 PST, noindex", (True, False, False)),
    ],
)
def test_robots_rules(page, html, header, expected):
    parsed = page(html + "正文", robots=header)
    assert (parsed.noindex, parsed.nofollow, parsed.noarchive) == expected


def test_an_empty_page_with_a_long_script_links_to_where_that_may_lead(page):
    parsed = page("<script>" + "count();" * 400 + "location.href = 'b'</script>")
    assert (parsed.refresh, found(parsed)) == (None, [("b", LinkKind.ANCHOR)])


def test_the_links_in_hidden_stuffing_are_followed(page):
    parsed = page("<p>正文</p><div hidden>" + "减肥 " * 30 + "<a href=b>减肥</a></div>")
    assert [block.text for block in parsed.blocks] == ["正文"]
    assert found(parsed) == [("b", LinkKind.ANCHOR)]


def test_hidden_filler_does_not_split_a_number(page):
    parsed = page('<p>身份证 110105<span style="display:none">x</span>199003071239')
    assert [block.text for block in parsed.blocks] == ["身份证 110105199003071239"]
