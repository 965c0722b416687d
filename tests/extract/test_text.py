import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.base.reasons import Reason
from indexer.extract.content.classifier import content_text, label_blocks
from indexer.extract.model.document import RawPage, Style
from indexer.extract.model.text import MAX_TEXT_CHARS
from indexer.extract.parse import decode, parse

NOTICE = "朱镕基同志出席了今天的会议，并就学校的发展问题发表了重要讲话。"
TRADITIONAL = "國際論壇將於下週舉行，歡迎各位老師與同學踴躍報名參加這次的活動。"


def texts(parsed):
    return [block.text for block in parsed.blocks]


def test_the_sources_of_text(page):
    parsed = page(
        '<title>题</title><meta name="Description" content="述"><meta name=keywords content="键">'
        "<style>p{}</style><script>var x</script><div>hi</div><img alt=Google>"
        "<object data=a.swf>后备</object><noscript>请开启脚本</noscript><!-- note -->"
    )
    assert parsed.title == "题"
    assert [(block.text, block.style) for block in parsed.blocks] == [
        ("hi", Style.BODY),
        ("Google", Style.ALT),
        ("后备", Style.BODY),
        ("述", Style.DESCRIPTION),
        ("键", Style.KEYWORDS),
    ]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("招<span>生</span>简<b>章</b>", ["招生简章"]),
        ("<table><tr><td>张</td><td>三</td></table>", ["张", "三"]),
        ("<p> a \n <i> b</i>&nbsp;c<br> d </p>", ["a b c\nd"]),
        ("一<br><br>二", ["一", "二"]),
        ("<h2>　通　知　</h2>", ["通　知"]),
        ("<pre>if x:\n  <b>y</b>\n</pre>", ["if x:\n  y"]),
        ("<p>&lt;script&gt; 标签", ["<script> 标签"]),
        ("<ruby>汉<rt>hàn</rt>字<rt>zì</rt></ruby>", ["汉字"]),
        ("a\0b\x1bc&#xD800;d&shy;e", ["abc\ufffdde"]),
    ],
)
def test_blocks(page, html, expected):
    assert texts(page(html)) == expected


def test_spans(page):
    (block,) = page("<h1>甲 <b>乙</b> <strong>丙</strong>丁<a href=x> 戊 </a></h1>").blocks
    assert block.style == Style.H1
    assert [block.text[a:b] for a, b in block.bold + block.anchors] == ["乙 丙", "戊"]


@pytest.mark.parametrize(
    "hidden",
    [
        '<div style="display:none">' + "减肥 " * 30 + "</div>",
        '<div style="DISPLAY: none">' + "减肥" * 30 + "</div>",
        '<span style="font-size:0">减肥,瘦身,燃脂,塑形,节食,代餐,纤体,轻断食</span>',
        '<p style="position:absolute; left:-9999px">减肥 瘦身 燃脂 塑形 节食 代餐 纤体 轻断食</p>',
        '<p style="color:#fff;background:#fff">减肥 瘦身 燃脂 塑形 节食 代餐 纤体 轻断食</p>',
        "<div hidden>" + "<h1>减肥</h1>" * 9 + "</div>",
        "<style>.seo { display: none }</style><div class=seo>" + "减肥方法，" * 9 + "</div>",
        '<div style="display:none">减肥 减肥 减肥</div>',
        "<style>p.k{opacity:0}</style><p class=k>pills, diet, slim, gym, keto, detox, tea, fat",
    ],
)
def test_hidden_stuffing_is_dropped(page, hidden):
    assert texts(page(f"<p>{NOTICE}</p>{hidden}")) == [NOTICE]


@pytest.mark.parametrize(
    "text",
    [
        "用于在 Internet Explorer 中显示文档的 ActiveX 控件",
        "Format - Bullets and Numbering",
        "选择 工具 - 选项 - 语言设置 - 语言 - 默认 - 西文",
        "Press Command and drag the row to the place in the list where you want it to be shown",
        "姓名、学号、学院、专业、电话",
    ],
)
def test_other_hidden_text_is_kept(page, text):
    assert texts(page(f"<p>{NOTICE}</p><span hidden><p>{text}</p></span>")) == [NOTICE, text]


@pytest.mark.parametrize("how", ['style="display:none"', "hidden", "class=more"])
def test_a_folded_list_of_names_is_kept_at_a_low_weight(page, how):
    names = "赵一鸣、钱小雨、孙立、李文静、周海、吴桐、郑好、王芳、冯远、陈晨"
    parsed = page(
        f"<style>.more{{display:none}}</style><p>{NOTICE * 9}</p><div {how}>{names}</div>"
    )
    assert (texts(parsed)[-1], label_blocks(parsed)[-1].name) == (names, "DOUBTFUL")


@pytest.mark.parametrize(
    "folded",
    [
        "<details><summary>更多</summary>{}</details>",
        '<div class="tab-pane" style="display:none">{}</div>',
        "<div role=tabpanel hidden><p>{}</p></div>",
        '<div id=con1>第一页</div> <div id=con2 style="display:none">{}</div>',
    ],
)
def test_folded_text_is_content(page, folded):
    parsed = page(f"<h1>会议</h1><p>{NOTICE}</p>" + folded.format(TRADITIONAL))
    assert TRADITIONAL in content_text(parsed, label_blocks(parsed))


@pytest.mark.parametrize(
    ("text", "codec", "content_type"),
    [
        (NOTICE, "gbk", "text/html; charset=gb2312"),
        (NOTICE, "gbk", "text/html"),
        (TRADITIONAL, "big5", "text/html"),
        (NOTICE, "utf-8-sig", "text/html; charset=gbk"),
        (NOTICE, "utf-16", "text/html"),
    ],
)
def test_charsets(text, codec, content_type):
    body = RawPage("http://example.com/", f"<p>{text}</p>".encode(codec), content_type)
    assert (texts(parse(body)), parse(body).problem) == ([text], None)
    assert decode(body) == f"<p>{text}</p>"


def test_a_cut_off_character_spoils_only_itself():
    content = f"<p>{NOTICE}</p><p>会".encode()[:-1]
    parsed = parse(RawPage("http://a.cn/", content, "text/html; charset=utf-8"))
    assert (texts(parsed)[0], parsed.problem) == (NOTICE, None)


@pytest.mark.parametrize(
    ("codec", "label"),
    [("gbk", "utf-8"), ("utf-8", "gbk"), ("utf-8", "iso-8859-1"), ("gbk", "iso-8859-1")],
)
def test_a_wrong_label_is_named(codec, label):
    content = f"<title>会议</title><p>{NOTICE * 2}".encode(codec)
    parsed = parse(
        RawPage("http://a.cn/", content, f"text/html; charset={label}", anchor="会议纪要")
    )
    assert (parsed.problem, parsed.title) == (Reason.GARBLED, "会议纪要")


@pytest.mark.parametrize("tag", ["<div>", "<b>", "<div hidden>", "<ul><li>"])
def test_deep_nesting_is_read(page, tag):
    parsed = page(tag * 200_000 + "深处")
    assert (texts(parsed), parsed.problem) == (["深处"], None)


def test_a_huge_word_is_cut(page):
    parsed = page("<p>开头</p>" + "a" * (MAX_TEXT_CHARS + 9) + "<p><a href=x>末尾</a>")
    assert parsed.problem == Reason.TEXT_CUT
    assert content_text(parsed, label_blocks(parsed)).startswith("开头\naaa")
    assert sum(map(len, texts(parsed))) <= MAX_TEXT_CHARS
    assert [link.block for link in parsed.links] == [-1]


MARKUP = ["<a href=x>", "</a>", "<b>", "</b>", "<p>", "<br>", "<pre>", "</pre>", "<td>", "<table>"]
MARKUP += ["<h1>", "</h1>", "<div class=nav>", "<div hidden>", "</div>", "<img alt=图>", "<main>"]
MARKUP += [" ", "\n", "\u3000", "\0", "\u200b", "字", "word", NOTICE, "2026年5月1日"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(MARKUP), max_size=25), st.booleans())
def test_any_markup_gives_a_sound_reading(markup, all_repeated):
    parsed = parse(RawPage("http://a.cn/", "".join(markup).encode(), "text/html; charset=utf-8"))
    assert parsed.problem in (None, Reason.NO_TEXT)
    for block in parsed.blocks:
        assert block.text == block.text.strip() != ""
        assert all(0 <= a < b <= len(block.text) for a, b in block.bold + block.anchors)
    assert all(link.block < len(parsed.blocks) for link in parsed.links)
    labels = label_blocks(parsed, set(texts(parsed)[:: 1 if all_repeated else 2]))
    assert len(labels) == len(parsed.blocks)
    assert pickle.loads(pickle.dumps(parsed)) == parsed


def test_a_fallback_that_is_the_whole_page_is_read(page):
    parsed = page("<body><div id=app></div><noscript>" + f"<p>{NOTICE * 6}</p>" * 4)
    assert texts(parsed) == [NOTICE * 6] * 4


def test_definitions_and_captions_are_minor_headings(page):
    html = (
        "<dl><dt id='os.getcwd'>os.getcwd()</dt><dd>Returns it.</dd><dt>Type</dt><dd>str</dd></dl>"
        "<table><caption>学费标准</caption><tr><td>本科</td></tr></table>"
    )
    blocks = page(html).blocks
    assert [b.text for b in blocks if b.style == Style.H3] == ["os.getcwd()", "学费标准"]


def test_a_permalink_sign_is_no_text(page):
    html = (
        "<h1>Logging<a href='#logging'>¶</a></h1><h2><a href='/b#x'> § </a> Levels</h2>"
        "<p>C<a href='/sharp'>#</a> is in <a href='#s3'>§ 3</a></p>"
    )
    parsed = page(html)
    assert [block.text for block in parsed.blocks] == ["Logging", "Levels", "C# is in § 3"]
    assert "http://example.cn/b" in [link.url for link in parsed.links]
