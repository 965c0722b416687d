"""What a parsed document says of its blocks: how to link to them, and which may be quoted."""

from datetime import UTC, datetime

import pytest

from indexer.extract.model.document import ParsedDocument
from indexer.extract.model.packed import PackedDocument
from indexer.extract.model.pages import add_pages


def texts(parsed, indexes):
    return [parsed.blocks[index].text for index in indexes]


def links(parsed):
    return [(parsed.blocks[block].text, name) for block, name in parsed.fragments]


def test_a_block_is_linked_by_the_name_that_starts_at_it(page):
    html = """<p>前言<div id=main><h2 id=一><span id=x></span>总则</h2><p>正文
    <p><a name=two></a>细则<p id=一>重名<ul><li id=item>条目</ul><div id=end></div></div>"""
    for _ in range(2):  # the second time, the list is recalled
        assert links(page(html)) == [("总则", "一"), ("细则", "two"), ("条目", "item")]


def test_text_that_may_not_be_quoted_is_whole_blocks(page):
    parsed = page(
        """<p>电话<span data-nosnippet>内线<b data-nosnippet>八</b></span>转接</p>
        <ul><li>甲<li data-nosnippet>乙</ul><div data-nosnippet><p>丙<p>丁</div>戊"""
    )
    assert texts(parsed, parsed.unquotable) == ["内线", "八", "乙", "丙", "丁"]
    assert PackedDocument.of(parsed).unquotable == parsed.unquotable


def test_rows_of_a_table_are_told_from_rows_of_a_layout(page):
    table = "<table><tr><th>姓名<th>学院<tr><td>张三<td>文学院<td>通过</table>"
    parsed = page(f"<table><tr><td>菜单<td>{table}<tr><td>{'<p>段落' * 9}</table>")
    assert texts(parsed, parsed.row_continuations) == ["学院", "文学院", "通过"]


def test_deeply_nested_named_elements_are_read(page):
    parsed = page("".join(f"<div id=d{n}>" for n in range(500)) + "深处")
    assert (parsed.problem, links(parsed)) == (None, [("深处", "d499")])


def test_printed_pages_keep_a_sentence_whole_past_numbers_and_headers():
    parsed = ParsedDocument()
    pages = [
        "校报\n各学院应当按时报送奖学\n— 1 —",
        "校报\n金名单。逾期不候。\n2",
        "",
        "校报\n附则\n2024",
    ]
    add_pages(parsed, list(enumerate(pages, 1)))
    assert links(parsed) == [
        ("校报\n各学院应当按时报送奖学\n金名单。", "page=1"),
        ("逾期不候。", "page=2"),
        ("附则\n2024", "page=4"),
    ]


NOON = datetime(2030, 6, 25, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("rules", "field", "expected"),
    [
        ("max-image-preview:large,noindex", "noindex", True),
        ("max-image-preview:none", "noindex", False),
        ("max-snippet:-1", "max_snippet", None),
        ("max-snippet: 50,max-snippet:20", "max_snippet", 20),
        ("max-snippet:50, NoSnippet", "max_snippet", 0),
        ("unavailable_after: 2030-06-25T20:00:00+08:00", "expires", NOON),
        ("unavailable_after: 25 Jun 2030 04:00:00 PST, noarchive", "expires", NOON),
        ("unavailable_after: Tuesday, 25-Jun-30 12:00:00 GMT", "expires", NOON),
        ("unavailable_after: 25 Jun 2030", "expires", NOON.replace(hour=0)),
        ("unavailable_after: 2030/06/25", "expires", NOON.replace(hour=0)),
        ("unavailable_after: 2030年6月25日 12:00", "expires", NOON),
        ("unavailable_after: June 25, 2030", "expires", NOON.replace(hour=0)),
        ("unavailable_after: June 25, 2030, max-snippet:5", "expires", NOON.replace(hour=0)),
        ("unavailable_after: 2030-06-25 noarchive", "expires", NOON.replace(hour=0)),
        ("unavailable_after: 2030-06-25 20:00:00 +08:00 noarchive", "expires", NOON),
        ("unavailable_after: 2030-06-25 noarchive", "noarchive", True),
        ("unavailable_after: 2030-06-25,noindex", "noindex", True),
        ("unavailable_after: soon", "expires", None),
    ],
)
def test_robots_rules_are_read_from_tags_and_headers(page, rules, field, expected):
    for parsed in page(f'<meta name=robots content="{rules}">文'), page("文", robots=rules):
        assert getattr(PackedDocument.of(parsed), field) == expected
