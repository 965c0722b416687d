"""What a searcher's view keeps, and what it reads again."""

from indexer.admin.sites import add_site, edit_site
from tests.corpus import SITE, html
from tests.crawler.sites import prose


def change(corpus, function, *arguments, **rules):
    with corpus.database.engine.begin() as conn:
        outcome = function(conn, *arguments, **rules)
    corpus.refresh()
    return outcome


def test_a_site_learns_its_name_with_no_change_of_rules(corpus):
    site = change(corpus, add_site, SITE, internal=False)
    corpus.add(news="食堂 开放")
    revision = corpus.sql("SELECT revision FROM revisions")
    assert corpus.search("食堂").results[0].site != "后勤处"

    corpus.add({SITE: html(f"<p>{prose(1)}</p>", "后勤处")})
    assert corpus.search("食堂").results[0].site == "后勤处"
    assert corpus.sql("SELECT revision FROM revisions") == revision

    change(corpus, edit_site, site.id, fixed_name="后勤保障部")
    assert corpus.search("食堂").results[0].site == "后勤保障部"


def test_arrays_outlast_only_a_change_of_rules_that_touches_no_page(corpus):
    def mapped():
        return corpus.searcher._views.read(lambda view: view.mapped)

    site = change(corpus, add_site, SITE, internal=False)
    corpus.add(news="食堂 开放")
    before = mapped()
    change(corpus, add_site, "http://other.test/", internal=False)
    assert mapped() is before

    change(corpus, edit_site, site.id, internal=True)
    assert mapped() is not before
    assert not corpus.found("食堂")


def test_an_answer_is_kept_once_it_is_asked_for_again_and_until_the_pages_change(corpus):
    corpus.add(first="食堂菜单")
    once, twice, thrice = (corpus.search("菜单").results for _ in range(3))
    assert once == twice
    assert once is not twice
    assert twice is thrice
    assert corpus.add(second="新的菜单").search("菜单").total == 2
