from urllib.parse import unquote_to_bytes, urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.base.errors import ZhusouError
from indexer.base.urls import host_of, normalise, parse_url, readable, resolve

PIECES = [*"/\\.%?#&=;:@[] \t\0aZ9-中\ud800ß。", "..", "%2e", "%2F", "%41", "%e4", ":80", "xn--"]
PIECES += ["utm_source=x", ";jsessionid=A", "0x7f", "::1", "a.cn"]
fragments = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("given_url", "expected"),
    [
        ("HTTP://Example.CN:80", "http://example.cn/"),
        ("https://user:secret@a.cn.:443/x#part", "https://a.cn/x"),
        ("http://a.cn:443/", "http://a.cn:443/"),
        ("http://a.cn/v.jsp;jsessionid=AB12.node_2?p=7&utm_source=x", "http://a.cn/v.jsp?p=7"),
        ("http://a.cn/?z=1&a=&z=2&PHPSESSID=9&sessionid=3", "http://a.cn/?z=1&a=&z=2&sessionid=3"),
        ("http://a.cn/a/./b/../%2e%2E/c//d/..", "http://a.cn/c//"),
        ("http://a.cn/%7e%2f%e4%b8%ad 文?%26=+%", "http://a.cn/~%2F%E4%B8%AD%20%E6%96%87?%26=+%25"),
        ("http://例子。中国/", "http://xn--fsqu00a.xn--fiqs8s/"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("http://[0:0::1]:8000", "http://[::1]:8000/"),
        ("http://a.cn\\@b.cn/", "http://a.cn/@b.cn/"),
    ],
)
def test_one_spelling(given_url, expected):
    assert normalise(given_url) == expected


@pytest.mark.parametrize(
    "url",
    [
        "",
        "/a",
        "ftp://a.cn/",
        "file:///a",
        "http://",
        "http://a b/",
        "http://a.cn:99999/",
        "http://[x]/",
        "http://1.2.3.999/",
        pytest.param("http://a.cn/" + "x" * 40_000, id="long"),
    ],
)
def test_other_addresses_are_refused(url):
    assert normalise(url) is None


@settings(max_examples=500)
@given(st.sampled_from(["http://", "http://a.cn/", "https://a.cn/?", ""]), fragments)
def test_normalising_twice_changes_nothing(start, rest):
    for url in normalise(start + rest), resolve("http://a.cn/b/c?d", start + rest, "gb18030"):
        if url is not None:
            assert url.isascii()
            assert normalise(url) == url
            assert host_of(url)
            assert readable(url).isprintable()


@given(st.text("ab/&=+中 ", min_size=1))
def test_the_server_gets_the_same_query(query):
    sent = normalise(f"http://a.cn/?x{query}x").partition("?")[2]
    assert unquote_to_bytes(sent) == f"x{query}x".encode()


@given(st.lists(st.sampled_from(["a", "b.html", "..", "."]), max_size=5), st.booleans())
def test_relative_links_agree_with_the_standard_library(segments, rooted):
    base, href = "http://a.cn/x/y/z.html?q=1", "/" * rooted + "/".join(segments)
    assert resolve(base, href) == urljoin(base, href)


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("?p=2", "https://a.cn/x/y?p=2"),
        ("#top", "https://a.cn/x/y?p=1"),
        ("//b.cn", "https://b.cn/"),
        (" ..\\z\n.html ", "https://a.cn/z.html"),
        ("javascript:go()", None),
        ("mailto:a@a.cn", None),
    ],
)
def test_resolving(href, expected):
    assert resolve("https://a.cn/x/y?p=1", href) == expected


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (" www.a.cn ", "http://www.a.cn/"),
        ("localhost:8000/docs", "http://localhost:8000/docs"),
        ("https：//例子.中国/通知", "https://xn--fsqu00a.xn--fiqs8s/%E9%80%9A%E7%9F%A5"),
    ],
)
def test_typed_addresses(typed, expected):
    assert parse_url(typed) == expected


@pytest.mark.parametrize(
    "typed", ["", "ftp://a.cn", "two words", "首页", "/etc/hosts", "mailto:a@a.cn", "tel:123"]
)
def test_a_bad_typed_address_is_named(typed):
    with pytest.raises(ZhusouError, match="not an http or https address"):
        parse_url(typed)


def test_display():
    assert readable(normalise("http://例子.中国/通知?a=%26")) == "http://例子.中国/通知?a=%26"
    assert readable("http://a.cn/%E2%80%AE?%C0%E0") == "http://a.cn/%E2%80%AE?%C0%E0"
    assert host_of("http://a.cn:8000/x") == "a.cn"
