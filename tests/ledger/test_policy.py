"""Who may see a page follows today's rules, with no indexing and no wait in between."""

import pytest

from indexer.admin.sites import add_site, edit_site
from indexer.ledger.internal_marks import InternalMarks
from indexer.ledger.policy import Policy
from indexer.ledger.restrictions import Audience, release, restrict
from indexer.ledger.scope import Scope
from indexer.store.settings import save_setting
from tests.corpus import SITE, Corpus

PAGES = {"a": "通知 甲", "staff/b": "通知 乙", "staff/open/c": "通知 丙"}


@pytest.mark.parametrize(
    ("url", "is_covered"),
    [
        ("https://h/staff/a", True),
        ("http://h/STAFF", True),
        ("http://h/staff?x=1", True),
        ("http://h//staff%2Fa", True),
        ("http://h/staff http://elsewhere.test/", True),
        ("http://h/staffing", False),
        ("http://h:81/staff/a", False),
        ("http://h/x?u=http://h/staff/", False),
        ("http://h/%E7%AE%A1%E7%90%86/a", True),
        ("http://h/%B9%DC%C0%ED/a", True),
        ("http://a.oa.test:81/", True),
        ("http://boa.test/", False),
    ],
)
def test_a_mark_covers_every_spelling_of_its_path(url, is_covered):
    marks = InternalMarks(["h/staff/", "h/staff/0/", "h/%E7%AE%A1%E7%90%86/", "*.oa.test"])
    assert marks.cover(url) == is_covered


def test_an_unknown_site_is_internal_and_a_page_with_none_is_judged_by_its_host():
    policy = Policy(Scope([]))
    assert policy.audience("http://a.test/", 7) == Audience.INSIDERS
    assert policy.audience("http://a.test/", None) == Audience.EVERYONE
    assert policy.audience("http://[::1]:81/", None) == Audience.INSIDERS


@pytest.mark.parametrize("is_refreshing", [False, True])
def test_a_running_searcher_follows_each_change_of_rules_at_once(database, do, is_refreshing):
    corpus = Corpus(database)
    if is_refreshing:  # pages may then lag, but rules may not
        corpus.searcher._views._is_refreshing = True
    corpus.add(PAGES)
    first = [corpus.id_of("a")]

    def seen(insider=False):
        return corpus.found("通知", insider=insider)

    outer = do(add_site, SITE)
    inner = do(add_site, SITE + "staff/open/", internal=False)
    assert seen() == PAGES.keys()
    staff = do(add_site, SITE + "staff/", internal=True)
    assert (seen(), seen(insider=True)) == ({"a"}, PAGES.keys())
    do(edit_site, staff.id, internal=False)
    assert seen() == PAGES.keys()
    do(save_setting, "privacy.internal_paths", inner.url)
    assert seen() == {"a", "staff/b"}
    do(edit_site, outer.id, exclude=["/staff/"])
    assert seen(insider=True) == {"a"}

    do(restrict, first, "locked", Audience.INSIDERS)
    assert (seen(), seen(insider=True)) == (set(), {"a"})
    do(restrict, first, "noindex", Audience.NOBODY)
    assert seen(insider=True) == set()
    do(release, first, "noindex")
    do(release, first, "locked")
    assert seen() == {"a"}


def test_no_lease_is_given_while_the_rules_are_being_changed(database, column):
    lease = "SELECT seconds > 0 FROM lease_revision()"
    with database.engine.begin() as conn:
        save_setting(conn, "web.name", "甲")
        assert column(lease) == {False}
    assert column(lease) == {True}


def test_an_internal_start_page_makes_no_site_internal(do):
    domain = do(add_site, "*.a.test")
    do(save_setting, "privacy.internal_paths", "www.a.test/ a.test/")
    policy = do(Policy.load)
    assert policy.is_internal("http://www.a.test/", domain.id)
    assert not policy.is_internal("http://lib.a.test/", domain.id)
