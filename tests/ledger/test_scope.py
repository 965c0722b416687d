import pytest

from indexer.base.networks import is_private, look_up
from indexer.base.reasons import Reason
from indexer.base.urls import registrable_domain
from indexer.ledger.policy import Policy
from indexer.ledger.scope import Scope, Site


def site(number, *scopes, include=(), exclude=(), max_depth=None):
    starts = [f"http://{scopes[0].replace('*', 'www')}"]
    rest = None, 1.0, None, False, False, False, None
    return Site(number, starts[0], starts, scopes, include, exclude, max_depth, *rest)


def refusal(ruled, url, depth, **options):
    return Policy(Scope([ruled])).refusal(url, ruled, depth, **options)


SCOPE = Scope(
    [
        site(1, "www.a.edu.cn/"),
        site(2, "www.a.edu.cn/lib/"),
        site(3, "*.a.edu.cn"),
        site(4, "b.cn:8080/docs/"),
    ]
)


@pytest.mark.parametrize(
    ("url", "number"),
    [
        ("http://www.a.edu.cn/x", 1),
        ("https://www.a.edu.cn/library", 1),
        ("https://www.a.edu.cn/lib/x", 2),
        ("http://cs.a.edu.cn/", 3),
        ("http://a.edu.cn/", 3),
        ("http://nota.edu.cn/", None),
        ("http://a.edu.cn.evil.com/", None),
        ("http://evil.com/?x=www.a.edu.cn/", None),
        ("http://b.cn:8080/docs/a", 4),
        ("http://b.cn/docs/a", None),
        ("http://b.cn:8080/docs/..%2Fadmin", None),
        ("http://b.cn:8080/docs/..;/admin", None),
    ],
)
def test_an_address_belongs_to_the_narrowest_site_that_covers_it(url, number):
    found = SCOPE.site_of(url)
    assert (found and found.id) == number


@pytest.mark.parametrize(
    ("rule", "path", "matches"),
    [
        ("/admin/", "/x/admin/y", True),
        ("/admin/", "/administration", False),
        ("/a/b", "/A//b", True),
        ("*.pdf$", "/a.pdf", True),
        ("*.pdf$", "/a.pdf.html", False),
        ("?print=", "/a?print=1", True),
        ("?print=", "/aprint=1", False),
        ("/内部/", "/%E5%86%85%E9%83%A8/a", True),
        ("https://h/old/*", "/old/a", True),
        ("[1]", "/1", False),
    ],
)
def test_a_rule_matches_anywhere_in_any_spelling(rule, path, matches):
    url = "http://h" + path
    assert bool(refusal(site(1, "h/", exclude=[rule]), url, 1)) == matches
    assert bool(refusal(site(1, "h/", include=[rule]), url, 1)) != matches


def test_start_pages_and_attachments_need_no_include_rule():
    ruled = site(1, "h/", include=["/news/"], max_depth=1)
    assert refusal(ruled, "http://h/", 0) is None
    assert refusal(ruled, "http://h/a.pdf", 1, is_page=False) is None
    assert refusal(ruled, "http://h/news/a", 2) == (Reason.DEPTH, "depth 1")


def test_registrable_domains_follow_the_public_suffix_list():
    assert registrable_domain("www.lib.pku.edu.cn") == "pku.edu.cn"
    assert registrable_domain("a.github.io") != registrable_domain("b.github.io")
    assert registrable_domain("127.0.0.2") != registrable_domain("127.1.0.2")


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "169.254.0.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
    ],
)
def test_addresses_that_are_not_public_are_private(address):
    assert is_private(address)


def test_a_name_with_public_and_private_addresses_keeps_only_the_public(monkeypatch):
    found = [(0, 0, 0, "", (address, 0)) for address in ("10.0.0.1", "93.184.216.34")]
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: found)
    assert look_up("mixed.test") == ["93.184.216.34"]
