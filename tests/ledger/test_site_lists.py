from io import BytesIO

import pytest

from indexer.base.errors import ZhusouError
from indexer.extract.metadata.site_name import site_name
from indexer.ledger.sites.lists import parse_site_list
from zhusou.text_files import read_text

NAMED = [("http://a.test/", "教务处"), ("https://b.test/lib/", "Main Library")]


def sites(text):
    return [(site.url, site.name) for site in parse_site_list(text)]


@pytest.mark.parametrize(
    "text",
    [
        "a.test 教务处\nhttps://b.test/lib/  Main Library # 图书馆\n# c.test",
        "教务处,a.test\r\nMain Library,https://b.test/lib/\r\n,\r\n",
        '全校网站一览,,\n序号,网址,名称\n1,a.test,教务处\n2,"https://b.test/lib/","Main Library"',
        "url;owner;name\na.test;张三;教务处\nhttps://b.test/lib/;李四;Main Library",
        "http://a.test/\t教务处\nhttps://b.test/lib/\tMain Library",
        "教务处：http://a.test/\nMain Library: https://b.test/lib/",
        "a.test，教务处\nhttps://b.test/lib/，Main Library",
    ],
)
def test_a_list_gives_its_sites_with_their_names(text):
    assert sites(text) == NAMED


def test_a_comment_is_no_name_and_a_url_keeps_its_commas():
    text = "a.test # 主站\nintranet\nhttp://b.test/1,2.html#top\n*.c.test\n"
    urls = ["http://a.test/", "http://intranet/", "http://b.test/1,2.html", "*.c.test"]
    assert sites(text) == [(url, None) for url in urls]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a.test\n后勤处\n", "line 2"), ("a.test b.test", "line 1"), ("# a.test", "no line")],
)
def test_a_line_that_is_not_one_site_is_named(text, cause):
    with pytest.raises(ZhusouError, match=cause):
        parse_site_list(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    assert read_text(BytesIO("教务处,a.test".encode(encoding))) == "教务处,a.test"
    assert read_text(BytesIO("通知".encode(encoding))) == "通知"


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("首页 - 东湖大学教务处", "东湖大学教务处"),
        ("欢迎访问东湖大学官方网站！", "东湖大学"),
        ("信息网络中心欢迎您", "信息网络中心"),
        ("图书馆主页|东湖大学", "图书馆"),
        ("Home | Department of Physics", "Department of Physics"),
        ("Welcome to the Nursing Home", "Nursing Home"),
        ("Untitled Document", ""),
    ],
)
def test_a_home_pages_title_gives_the_sites_name(title, name):
    assert site_name(title) == name
