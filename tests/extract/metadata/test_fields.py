from datetime import date

import pytest

from indexer.base.reasons import Reason
from indexer.extract.content.classifier import label_blocks
from indexer.extract.metadata.editions import edition_of
from indexer.extract.metadata.titles import best_title

MAY_DAY = date(2024, 5, 1)
LOGIN_BOX = "<form>用户名<input name=u>密码<input type=password><button>登录</button></form>"


@pytest.mark.parametrize(
    ("html", "anchor", "title"),
    [
        ("<title> 招生\n 简章 </title><h1>乙</h1>", "", "招生 简章"),
        ("<svg><title>图标</title></svg><h2>乙</h2><h1>甲</h1>", "丙", "甲"),
        ("<title>无标题文档</title><h1>甲</h1>", "", "甲"),
        ("<p>正文", "招生简章", "招生简章"),
        ("<p>正文", "点击这里", "a.html"),
    ],
)
def test_title(page, html, anchor, title):
    assert page(html, anchor=anchor).title == title


@pytest.mark.parametrize(
    "headline", ["<h2>停课通知</h2>", "<div><b>停课通知</b></div>", "<div>停课通知</div>"]
)
def test_a_site_wide_title_gives_way_to_the_headline(page, headline):
    parsed = page(f"<title>青山大学</title><h1>青山大学网站</h1>{headline}<p>明天停课一天。</p>")
    labels = label_blocks(parsed, {"青山大学网站"})
    assert best_title(parsed, labels, True) == "停课通知"
    assert best_title(parsed, labels, False) == "青山大学"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<meta name=PubDate content='2024-05-01 10:00'>2023年1月1日", MAY_DAY),
        ("<meta property='article:published_time' content='2024-05-01T23:00:00Z'>", MAY_DAY),
        ('<script type="application/ld+json">{"datePublished":"2024-05-01"}</script>', MAY_DAY),
        ("<time datetime='2024-05-01'>五一</time><p>正文", MAY_DAY),
        ("<p>发布时间：2024年5月1日<p>报名时间：2024年6月1日", MAY_DAY),
        ("<p>时间：2024/05/01 来源：教务处", MAY_DAY),
        ("<table><tr><td>发布日期：<td>2024.5.1</table>", MAY_DAY),
        ("<p>Posted on May 1st, 2024", MAY_DAY),
        ("<p>特此通知。<p>教务处<br>二〇二四年五月一日", MAY_DAY),
        ("<p>特此通知。<p>教务处 2024年5月1日", MAY_DAY),
        ("<p>2024-05-01 09:57 青山日报", MAY_DAY),
        ("<pre>2024-05-01 15:10:26,618 - app - DEBUG</pre>", None),
        ("<p><code>2024-05-01</code>", None),
        ("<p>发布时间：2024年5月1日<pre>发布时间：2023年1月1日</pre>", MAY_DAY),
        ("<p>The result looks like <code>'Sun, 06 Nov 1994 08:49:37 GMT'</code>.", None),
        ("<p>The server went down on 2024-05-01 09:57 and came back soon", None),
        ("<p>讲座时间：2024年5月1日 14:00", None),
        ("<p>会议于2024年5月1日举行。", None),
        ("<p>时间：2024年5月1日<p>地点：礼堂", None),
        ("<p>报名截止 2024年5月1日", None),
        ("<li><a href=a>甲</a> 2024-05-01<li><a href=b>乙</a> 2024-05-01", None),
        ("<p>2024-05-01<p>2024-05-02", None),
        ("<p>发布时间：2024年2月30日", None),
        ("<p>发布时间：2099年5月1日", None),
    ],
)
def test_date(page, html, expected):
    assert page(html).published == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("2024/05/01/a.html", MAY_DAY),
        ("2024/0501/c1a2/page.htm", MAY_DAY),
        ("202405/t20240501_77.html", MAY_DAY),
        ("2024/5/1/a", MAY_DAY),
        ("2024/05/", None),
        ("item/2024050177", None),
    ],
)
def test_date_in_the_address(page, path, expected):
    assert page("正文", f"http://a.cn/{path}").published == expected


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ("<html lang=en>用 apt-get install 命令安装软件包", "zh"),
        ("<html lang=zh>This is the manual of the package.", "en"),
        ("これは日本語の文章です", "ja"),
        ("<html lang=de-DE>Das ist ein Handbuch.", "de"),
        ("12345", ""),
    ],
)
def test_language(page, html, language):
    assert page(html).language == language


@pytest.mark.parametrize(
    ("html", "problem"),
    [
        ("", Reason.NO_TEXT),
        ("<title>只有标题</title>", None),
        ("<title>应用</title><div id=app></div><script src=a.js></script>", Reason.SCRIPT_SHELL),
        ("<noscript>请启用脚本</noscript>加载中...<script></script>", Reason.SCRIPT_SHELL),
        ("<p>明天停课</p><script src=count.js></script>", None),
        (f"<title>统一身份认证</title>{LOGIN_BOX}", Reason.LOGIN),
        ("<p>请登录后查看", Reason.LOGIN),
        (f"{LOGIN_BOX}<p>明天停课一天，请相互转告。", None),
        (f"<title>停课通知</title>{LOGIN_BOX}<h1>停课通知</h1><p>明天停课", None),
        ("<title>系统提示</title><p>仅允许校内地址访问", Reason.RESTRICTED),
        ("<p>您当前IP并非校内地址，该信息仅允许校内地址访问", Reason.RESTRICTED),
        ("<h1>Access denied</h1>", Reason.RESTRICTED),
        ("<title>数据库使用须知</title><p>知网仅允许校内地址访问。", None),
        ("<p>请输入验证码下载附件<input id=codeValue><img src=code.jsp>", Reason.CAPTCHA),
        ("<p>注册时请输入验证码", None),
    ],
)
def test_problems(page, html, problem):
    assert page(html).problem == problem


def test_two_letters_before_a_year_make_no_series_as_two_han_characters_do():
    def series(title):
        return edition_of("a.test", title, "", None, is_rule=False).series

    assert series("2025年校历") == series("2026年校历") != 0
    assert series("CS 2010") == 0
