import pytest

from indexer.extract.html.parser import read_page
from indexer.extract.metadata.columns import listed_column, own_column
from indexer.extract.metadata.kinds import KIND_NAMES, column_kind, page_kind

TITLE = "关于补考的通知"


@pytest.mark.parametrize(
    ("markup", "column"),
    [
        ('<meta name="ColumnName" content="教学通知"><p>当前位置：首页 > 别的</p>', "教学通知"),
        ("<div>您的位置：<a href=/>首页</a>>><a>教学</a>>><a>考务</a>>> 正文", "考务"),
        (f"<td>当前位置： 教务处 - 考务 - {TITLE}", "考务"),
        ("<p><a href=/>网站首页</a> / <a href=a>考务</a> / 关于补考…</p>", "考务"),
        (f"<ol class=breadcrumb><li><a>学院</a><li><a>考务</a><li>{TITLE}</ol>", "考务"),
        ("<nav aria-label=Breadcrumb><a><img></a><a>Q &amp; A</a></nav>", "Q & A"),
        ("<p>You are here: Home » Exams » Details</p>", "Exams"),
        ("<p>位置：行政楼三层</p><p>点击 文件 > 保存</p><ul><li>首页<li>考务</ul>", ""),
    ],
)  # fmt: skip
def test_a_page_names_its_column(markup, column):
    parsed = read_page("http://a.example/1.htm", f"<title>{TITLE}</title>{markup}", "utf-8")
    assert own_column(parsed.breadcrumb, TITLE) == column


@pytest.mark.parametrize(
    ("title", "text", "column"),
    [
        ("教务处-通知公告（第2页）", "", "通知公告"),
        ("学术交流 | 青梧学院", "", "学术交流"),
        ("硕士研究生招生调剂公告", "", ""),
        ("网站地图", "", ""),
        ("学校概况", "正文" * 60, ""),
    ],
)
def test_a_list_names_the_column_of_what_it_links_to(title, text, column):
    assert listed_column([], title, text, [TITLE] * 3) == column


@pytest.mark.parametrize(
    ("kind", "columns", "titles"),
    [
        (
            "notice",
            "通知公告 教学通知 公示 招标信息 Announcements",
            "关于开展服务月的通知 停水通告",
        ),
        ("news", "学院动态 媒体报道 校园新闻 News", "我校召开安全工作安排会议"),
        ("service", "办事指南 下载中心 常见问题 Services", "校园卡补办流程 图书馆开放时间"),
        ("policy", "规章制度 政策法规 Policies", "学籍管理办法（试行） 关于印发《章程》的通知"),
        ("person", "师资队伍 导师介绍 现任领导 People", "沈望舒教授"),
        ("other", "学校概况 About", "学院简介"),
    ],
)
def test_kinds(kind, columns, titles):
    assert {KIND_NAMES[column_kind(name)] for name in columns.split()} == {kind}
    guesses = (page_kind(title, "", "html", is_dated=True) for title in titles.split())
    assert {KIND_NAMES[guess] for guess in guesses} == {kind}
