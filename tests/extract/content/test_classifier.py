from collections import Counter

import pytest

from indexer.extract.content.classifier import content_text, label_blocks
from indexer.extract.model.document import Label

PROSE = [
    f"第{n}段：学校今年新建了三座实验楼，并把图书馆的开放时间延长到了每天晚上十一点。"
    for n in range(5)
]
PARAGRAPHS = "".join(f"<p>{text}</p>" for text in PROSE)
MENU = ["学校概况", "历史沿革", "招生就业", "联系我们"]
FOOTER = (
    "青山大学坐落于青山湖畔，是一所以工科为主、多学科协调发展的大学，欢迎各界朋友来校参观指导。" * 3
)
FORM = "根据学校有关规定，经本人申请、学院审核，现将评审结果予以公示，如有异议请在五日内提出。"


def links(texts, tag="li"):
    return "".join(f"<{tag}><a href='/{n}'>{text}</a></{tag}>" for n, text in enumerate(texts))


def labelled(parsed, repeated=frozenset()):
    labels = label_blocks(parsed, repeated)
    return {block.text: label for block, label in zip(parsed.blocks, labels, strict=True)}


def content(parsed, repeated=frozenset()):
    return content_text(parsed, label_blocks(parsed, repeated)).split("\n")


def site(page, template):
    """Return one page of a site, and the texts that all its pages share."""
    parsed_pages = [page(template.format(n=n)) for n in range(3)]
    counts = Counter(
        text for each in parsed_pages for text in {block.text for block in each.blocks}
    )
    return parsed_pages[0], {text for text, count in counts.items() if count == 3}


def test_an_article_among_its_surroundings(page):
    parsed = page(
        "<title>校园新貌_青山大学</title><meta name=description content=摘要>"
        f"<div class=logo><img alt=校徽></div><ul class=mainNav>{links(MENU)}</ul>"
        f"<div><div><h1>校园新貌</h1><div>发布时间：2024-05-01 来源：宣传部</div>{PARAGRAPHS}"
        "<p><img alt=实验楼></p><p><a href=a.doc>附件：平面图</a></p><p>责任编辑：小王</p></div>"
        f"<div class=sidebar><ul>{links(['另一篇新闻的标题'])}</ul></div>"
        f"<div id=comments><p>{FORM}</p></div></div><footer>{FOOTER}</footer>"
    )
    assert content(parsed) == ["校园新貌", *PROSE, "附件：平面图"]
    labels = labelled(parsed)
    assert {labels[text] for text in ("校徽", *MENU, FOOTER)} == {Label.BOILERPLATE}
    assert {labels[text] for text in ("另一篇新闻的标题", FORM)} == {Label.DOUBTFUL}
    assert {labels[text] for text in ("摘要", "实验楼")} == {Label.CONTENT}
    assert labelled(parsed, {"摘要"})["摘要"] == Label.BOILERPLATE


def test_a_wrapper_named_like_noise_keeps_its_content(page):
    parsed = page(f"<nav>菜单</nav><div class='sidebar-layout'><h1>新貌</h1>{PARAGRAPHS}</div>")
    assert content(parsed) == ["新貌", *PROSE]


def test_a_list_page_keeps_its_list(page):
    titles = [f"关于举办第{n}届运动会的通知" for n in range(15)]
    parsed = page(f"<nav>{links(MENU)}</nav><div><p>{PROSE[0]}</p><ul>{links(titles)}</ul></div>")
    assert content(parsed) == [PROSE[0], *titles]


def test_a_table_keeps_its_cells(page):
    rows = "".join(f"<tr><td>学生{n}<td>一等奖" for n in range(30))
    parsed = page(
        f"<h1>名单</h1><div>发布时间：2024-05-01</div><div>{PARAGRAPHS}<table>{rows}</div>"
    )
    assert content(parsed).count("一等奖") == 30


def test_a_thread_keeps_every_post(page):
    posts = "".join(f"<div class=comment><a href=u>网友</a><p>{text}</p></div>" for text in PROSE)
    parsed = page(f"<h1>求助</h1><div>{posts}</div>", "http://a.cn/thread-1-1.html")
    assert content(parsed) == ["求助", *PROSE]


def test_a_manual_keeps_its_boxed_notes(page):
    parsed = page(
        f"<ul class=docnav>{links(MENU)}</ul>"
        f"<div><h2>安装</h2>{PARAGRAPHS}<div class=sidebar><p>{FORM}</p></div></div>"
    )
    assert content(parsed) == ["安装", *PROSE, FORM]


@pytest.mark.parametrize(
    "layout",
    [
        "<table><tr>{menu}</tr><tr><td>{own}</td></tr><tr><td>{footer}</td></tr></table>",
        "<table><tr>{menu}</table><table><tr><td>{own}</table><table><tr><td><p>{footer}</table>",
        "<table><tr>{menu}</table><div>{own}</div><div>{footer}</div>",
        "<table><tr>{menu}</table>{own}<div><p>{footer}</p></div>",
    ],
)
@pytest.mark.parametrize(
    "own", ["<h1>通知{n}</h1><p>停课{n}天。</p>", "通知{n}<br><br>停课{n}天。"]
)
def test_repetition_finds_a_template_that_has_no_markup(page, layout, own):
    parsed, repeated = site(page, layout.format(menu=links(MENU, "td"), own=own, footer=FOOTER))
    assert content(parsed, repeated) == ["通知0", "停课0天。"]
    assert {labelled(parsed, repeated)[text] for text in (*MENU, FOOTER)} == {Label.BOILERPLATE}


@pytest.mark.parametrize(
    "own",
    [
        "<h1>公示{n}</h1><p>{form}</p>",
        "<div><h1>公示{n}</h1><p>学号{n}</p><p>{form}</p></div>",
        "<div><h1>公示{n}</h1><div>{form}</div><div>学号{n}</div></div>",
        "<h1>公示{n}</h1><div><p>{form}</p><p>特此公示。</p></div>",
        "<h1>公示{n}</h1><div class=content>{form}</div>",
        "<h1>公示{n}</h1><div><p>{form}</p></div>",
        "<table><tr><td>公示{n}<br><br>{form}</table>",
        "<article><p>{form}</p><p>学号{n}</p></article>",
    ],
)
def test_a_form_letter_stays_content(page, own):
    template = f"<ul>{links(MENU)}</ul>{own.replace('{form}', FORM)}<div>{FOOTER}</div>"
    labels = labelled(*site(page, template))
    assert (labels[FORM], labels[FOOTER]) == (Label.CONTENT, Label.BOILERPLATE)
