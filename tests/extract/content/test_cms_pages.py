"""Small pages in the markup of common Chinese content systems, and very small pages."""

from collections import Counter
from datetime import date

import pytest

from indexer.extract.content.classifier import content_text, label_blocks
from indexer.extract.metadata.titles import best_title

MENU = "".join(f"<td><a href='../{n}.htm'>栏目{n}</a></td>" for n in range(5))
ADDRESS = "地址：青山市学府路88号 邮编：430000 电话：027-88886666"
PROSE = "学院于本周举行了学术报告会，百余名师生参加并进行了热烈的讨论，会后还参观了实验室。"


def vsb(body, after=""):
    return (
        f"<title>第@号通知-青山大学</title><table class=nav><tr>{MENU}</table>"
        "<div><div>当前位置：<a href=/>首页</a> > <a href=t.htm>通知公告</a> > 正文</div>"
        "<form><h1>第@号通知</h1><div>作者：办公室@ 时间：2024-05-01 点击数：</div>"
        f"<div id=vsb_content><div class=v_news_content>{body}</div></div>{after}"
        "<p>上一条：<a href=@.htm>第@周会议安排</a></p>"
        "<p>【<a href='javascript:close()'>关闭</a>】</p></form></div>"
        f"<div class=bottom><p>{ADDRESS}</p><p>版权所有 青山大学</p></div>"
    )


def post(number, text):
    return (
        f"<table><tr><td><a href=u>网友@{number}</a><dl><dt>积分<dd>{number}</dl>"
        f"<td><div>发表于 2024-5-{number} 10:00:00</div>"
        f"<table><tr><td class=t_f id=postmessage_{number}>{text}</table></table>"
    )


ATTACHED = "<ul><li>附件【<a href=download.jsp?id=@>名单@.xlsx</a>】</li></ul>"
PAGES = {
    "attachment": (
        vsb(f"<p>@{PROSE}</p><p>{PROSE}@</p>", ATTACHED),
        ["第0号通知", f"0{PROSE}", f"{PROSE}0", "附件【名单0.xlsx】"],
    ),
    "only an attachment": (
        vsb("<p>详见附件。</p>", ATTACHED),
        ["第0号通知", "详见附件。", "附件【名单0.xlsx】"],
    ),
    "names": (
        vsb(f"<p>{PROSE}</p><table><tr><td>序号<td>姓名<td>等级<tr><td>1<td>张@<td>一等</table>"),
        ["第0号通知", PROSE, "序号", "姓名", "等级", "1", "张0", "一等"],
    ),
    "staff": (
        f"<title>王@</title><table class=nav><tr>{MENU}</table><div>"
        "<div class=t-head><h2>王@</h2><p>教授</p><p>理科楼@01</p></div>"
        f"<div class=tabs><div class=bd><div><p>@{PROSE}</p></div>"
        "<div style='display:none'>Wang, Transport in graphene, PRL @, 2019</div></div></div></div>"
        f"<div class=footer>{ADDRESS}</div>",
        ["王0", "教授", "理科楼001", f"0{PROSE}", "Wang, Transport in graphene, PRL 0, 2019"],
    ),
    "thread": (
        f"<title>求助：@号楼断网</title><meta name=generator content=Discuz!><table>{MENU}</table>"
        f"<div><h1>求助：@号楼断网</h1>{post(1, '@' + PROSE)}{post(2, '同问@')}</div>",
        ["求助：0号楼断网", f"0{PROSE}", "同问0"],
    ),
}


def site(page, html):
    """Return one page of a site, and the texts that all its pages share."""
    parsed_pages = [page(html.replace("@", str(n))) for n in range(3)]
    counts = Counter(
        text for each in parsed_pages for text in {block.text for block in each.blocks}
    )
    return parsed_pages[0], {text for text, count in counts.items() if count == 3}


@pytest.mark.parametrize("kind", PAGES)
def test_content_is_the_same_alone_and_in_its_site(page, kind):
    html, expected = PAGES[kind]
    parsed, repeated = site(page, html)
    for known in (set(), repeated):
        assert content_text(parsed, label_blocks(parsed, known)).split("\n") == expected


def test_a_thread_is_dated_by_its_first_post(page):
    assert site(page, PAGES["thread"][0])[0].published == date(2024, 5, 1)


def test_a_page_that_is_one_form_with_a_login_box(page):
    parsed, repeated = site(
        page,
        f"<title>教务处</title><form><table>{MENU}</table><div>密码：<input type=password></div>"
        "<div><div><b>第@周调课安排</b></div><div>添加时间：2015/3/1 9:05:1@</div>"
        f"<span id=ctl00_lblContent><p>周@的课调至周六。</p></span></div><div>{ADDRESS}</div>",
    )
    labels = label_blocks(parsed, repeated)
    assert (parsed.problem, parsed.published) == (None, date(2015, 3, 1))
    assert best_title(parsed, labels, True) == "第0周调课安排"
    assert content_text(parsed, labels).endswith("\n周0的课调至周六。")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<div>hi</div>", "hi"),
        ("<nav><a href=a>甲</a> <a href=b>乙</a></nav>", "甲 乙"),
        ("<p>请先登录教务系统，再选课。", "请先登录教务系统，再选课。"),
        ("<p>收不到验证码怎么办", "收不到验证码怎么办"),
        ("<p>会议在404举行", "会议在404举行"),
        ("<p>如果您没有权限，请联系管理员。", "如果您没有权限，请联系管理员。"),
        ("<h1>讲座</h1><p>版权所有者的权利", "讲座\n版权所有者的权利"),
        ("<p>进入实验室须知<script>function go(){location.href='/a'}</script>", "进入实验室须知"),
    ],
)
def test_a_very_small_page_is_its_own_text(page, html, text):
    parsed = page(f"<title>帮助</title>{html}")
    assert (parsed.problem, parsed.refresh) == (None, None)
    assert content_text(parsed, label_blocks(parsed)) == text
