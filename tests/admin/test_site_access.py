"""Changing a site's login, headers and proxy."""

import pytest

from indexer.admin.sites import add_site, edit_site
from indexer.base.errors import ZhusouError
from indexer.ledger.sites.credentials import Credentials, load_credentials

URL = "http://127.0.0.1/"
LOGIN = {"login": f"{URL}login", "user": "wang", "password": "sesame"}


@pytest.fixture(scope="module")
def engine(make_database):
    with make_database() as database:
        yield database.engine


@pytest.fixture
def conn(engine):
    with engine.connect() as conn:
        yield conn


@pytest.mark.parametrize("rules", [LOGIN, {"headers": ["Cookie: a=sesame"]}])
def test_new_access_makes_a_site_internal_until_the_operator_says_otherwise(conn, rules):
    site = add_site(conn, URL, internal=False)
    assert edit_site(conn, site.id, **rules).internal
    assert not edit_site(conn, site.id, internal=False).internal
    assert not edit_site(conn, site.id, **rules).internal


def test_blanks_keep_the_secrets_and_a_blank_url_erases_them(conn):
    site = add_site(conn, URL, headers=["x-a: 1", "X-B: 2"], proxy="me:p@ss@127.0.0.1:8", **LOGIN)
    shown = {"login": site.login, "user": "", "password": "", "proxy": site.proxy}
    edit_site(conn, site.id, headers=["X-A:"], **shown)
    assert site.proxy == "http://127.0.0.1:8"
    kept = Credentials("wang", "sesame", {"X-A": "1"}, "http://me:p%40ss@127.0.0.1:8")
    assert load_credentials(conn, site.id) == kept
    edit_site(conn, site.id, login=None, headers=[], proxy=None)
    assert load_credentials(conn, site.id) == Credentials()


@pytest.mark.parametrize(
    "rules",
    [
        {"login": "http://127.0.0.2/login"},
        {"user": "li"},
        {"login": None, "password": "sesame"},
        {"headers": ["sesame"]},
        {"headers": ["X-New:"]},
        {"headers": ["X-A: sesame\r\nX-B: 1"]},
        {"headers": ["Host: sesame"]},
        {"proxy": "socks5://me:sesame@127.0.0.1:8"},
    ],
)
def test_what_cannot_be_meant_is_refused_without_showing_a_secret(conn, rules):
    site = add_site(conn, URL, **LOGIN)
    with pytest.raises(ZhusouError) as refusal:
        edit_site(conn, site.id, **rules)
    assert "sesame" not in str(refusal.value)
