"""What passes between processes, and what a worker remembers from page to page."""

import pytest

from indexer.base.hashing import pack_hashes
from indexer.extract.content.labelled import block_hashes, label, packed_document_with_labels
from indexer.extract.html import walker
from indexer.extract.model.document import Template
from indexer.extract.model.packed import PackedDocument

MENU = """<ul><li class="on"><a href="/" rel="nofollow">首页</a>
<li><a href="list.html"><img alt="新闻"></a>
<ul><li><h3>招生</h3>请看<a href="/zs">招生<b>简章</b></a>全文</ul></ul>"""
TEXT = """<h1>放假通知</h1><p>寒假自一月十五日开始，各院系请做好<b>值班</b>安排，并注意安全。</p>
<p>欢迎光临</p>"""


def test_a_parcel_gives_back_its_reading(page):
    parsed = page(f"<title>通知</title><meta name=keywords content=寒假>{MENU}{TEXT}")
    packed_document = PackedDocument.of(parsed)
    assert packed_document.links() == parsed.links != []
    parsed.links = []
    assert packed_document.open() == parsed
    assert "寒假自".encode() in packed_document.visible_text()
    assert "新闻".encode() not in packed_document.visible_text()


def test_labels_from_a_worker_hold_only_under_their_template(page):
    parsed = page(f"<div>欢迎光临</div><div>{TEXT}</div>{MENU}")
    plain = PackedDocument.of(parsed)
    greeting = block_hashes(plain)[1]
    templates = [
        Template(1),
        Template(1, pack_hashes([greeting])),
        Template(2, pack_hashes([greeting])),
    ]
    assert len({str(label(plain, template)) for template in templates}) == 3
    for earlier in templates:
        labelled = packed_document_with_labels(parsed, earlier)
        assert [label(labelled, now) for now in templates] == [
            label(plain, now) for now in templates
        ]


@pytest.mark.parametrize(
    "around",
    [
        "<p>甲</p><p><a href=x>乙</a></p>{}<p>丙</p>",
        "<nav>{}</nav>",
        "<b>{}</b>",
        "<h2>{}</h2>",
        "<pre>{}</pre>",
        "<a href=/all>前{}后</a>",
        "<style>.on {{display:none}}</style>{}",
        "<div hidden>{}</div>",
    ],
)
def test_a_menu_that_was_met_before_reads_the_same(page, monkeypatch, around):
    other = "https://other.example/b/c.html"
    page(MENU + TEXT)
    recalled = page(around.format(MENU) + TEXT, other)
    monkeypatch.setattr(walker, "_KEPT_LIST_DEPTH", 0)
    assert recalled == page(around.format(MENU) + TEXT, other)
