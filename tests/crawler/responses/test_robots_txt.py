"""robots.txt as RFC 9309 reads it."""

import re
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.base.robots_txt import RobotsTxt
from indexer.base.urls import normalise


def bars(content, path):
    content = content.encode() if isinstance(content, str) else content
    return RobotsTxt(content, "Zhusou").barring_rule(normalise(f"http://a.example{path}"))


@pytest.mark.parametrize("name", ["Zhusou", "zhusou", "Zhusou/0.1", "ZHUSOU (search)", "Zhusou*"])
def test_a_group_is_chosen_by_its_product_token(name):
    content = f"User-agent: *\nDisallow: /a\n\nUser-agent: {name}\nDisallow: /b"
    assert (bars(content, "/a"), bars(content, "/b")) == (None, "Disallow: /b")


@pytest.mark.parametrize("name", ["zh", "Zhusou-Images", "Zhusoubot", "MyZhusou", "百度*", ""])
def test_other_crawlers_groups_do_not_apply(name):
    content = f"User-agent: *\nDisallow: /a\n\nUser-agent: {name}\nDisallow: /b"
    assert (bars(content, "/a"), bars(content, "/b")) == ("Disallow: /a", None)


def test_groups_are_joined_and_other_lines_do_not_end_them():
    content = (
        "Disallow: /early\nUser-agent: zhusou\nSitemap: /s.xml\nHost: a\n\nUser-agent: b\r"
        "Disallow: /a # why\nUser-agent: c\nDisallow: /c\nuseragent Zhusou\nDisallow：/b\n"
        "Crawl-delay: 1.5"
    )
    assert [path for path in ("/early", "/a", "/b", "/c") if bars(content, path)] == ["/a", "/b"]
    robots = RobotsTxt(content.encode(), "Zhusou")
    assert (robots.sitemaps, robots.crawl_delay) == (["/s.xml"], 1.5)


def test_an_empty_group_of_its_own_frees_a_crawler():
    assert not bars("User-agent: zhusou\nDisallow:\nUser-agent: *\nDisallow: /", "/a")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_chinese_rule_bars_that_path_alone_however_it_is_spelt(encoding):
    content = "User-agent: *\nDisallow: /管理/\nAllow: /管理/公开".encode(encoding)
    for codec in ("utf-8", "gbk"):
        assert bars(content, quote("/管理/1", encoding=codec)) == "Disallow: /管理/"
        assert not bars(content, quote("/新闻/1", encoding=codec))
        assert not bars(content, quote("/管理/公开", encoding=codec))


@pytest.mark.parametrize(
    ("rule", "barred", "free"),
    [
        ("/%B9%DC/", "/%b9%dc/", "/%D0%C2/"),
        ("/%62az", "/baz", "/bar"),
        ("/a%2Fb", "/a%2fb", "/a/b"),
        ("/a-%2A.html", "/a-*.html", "/a-b.html"),
        ("/a-%24", "/a-$", "/a-"),
        ("/*.php$", "/a.php/b.php", "/a.php?b"),
        ("/*?", "/a?b", "/a"),
        ("/", "/", "/robots.txt"),
    ],
)
def test_escapes_and_special_characters(rule, barred, free):
    content = f"User-agent: *\nDisallow: {rule}"
    assert bars(content, barred)
    assert not bars(content, free)


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.booleans(), st.text("ab/*$", max_size=4).map("/{}".format)), max_size=5),
    st.text("ab/$", max_size=6).map("/{}".format),
)
def test_the_longest_matching_rule_decides(rules, path):
    def matches(rule):
        pattern = ".*".join(map(re.escape, rule.removesuffix("$").split("*")))
        return re.match(pattern + "$" * rule.endswith("$"), path)

    _, allows = max(((len(r), allows) for allows, r in rules if matches(r)), default=(0, True))
    lines = [f"{'Allow' if allows else 'Disallow'}: {rule}" for allows, rule in rules]
    assert bool(bars("\n".join(["User-agent: *", *lines]), path)) != allows


_PIECES = [b"User-agent:*\n", b"Disallow:", b"Allow:", b"Crawl-delay:", b"Sitemap:", b"\n", b"nan"]


@given(st.lists(st.sampled_from([*_PIECES, b"\xff\xfe", b"*", b"%"]) | st.binary(max_size=3)))
def test_any_bytes_give_rules_that_can_be_stored(pieces):
    robots = RobotsTxt(b"".join(pieces), "Zhusou")
    assert robots.crawl_delay >= 0
    assert b"\0" not in (robots.barring_rule("http://a.example/%00%FF") or "").encode()
