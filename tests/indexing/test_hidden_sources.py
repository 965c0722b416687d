"""A hidden page lends no words to a public one, and takes none from it."""

import pytest

from indexer.admin.sites import add_site
from indexer.admin.takedown import parse_target, take_down
from indexer.extract.metadata.attachments import Bond
from indexer.indexing.run import catch_up, request_reindex
from tests.corpus import SITE, html
from tests.crawler.sites import prose

LIST = html('<p>请大家阅读<a href="/file">裁员名单</a>并且保密，不要外传。</p>', "通知")


def take_down_the_list(conn):
    take_down(conn, parse_target(conn, SITE + "staff/list"))


@pytest.mark.parametrize(
    "hide",
    [
        take_down_the_list,
        lambda conn: add_site(conn, SITE + "staff/", internal=True),
        lambda conn: add_site(conn, SITE, exclude=["/staff/"]),
    ],
)
def test_a_hidden_pages_link_neither_finds_nor_titles_another(corpus, hide):
    named = html('<p>详见<a href="/titled">补偿方案</a>，有问题请联系人事处。</p>', "说明")
    corpus.add({"staff/list": LIST.replace("</p>", named), "file": html(prose(1))})
    corpus.add(titled=html(prose(2), "附表"))
    corpus.sql(  # as a crawl would have left it
        """UPDATE urls SET anchor = '裁员名单', referrer = %(list)s WHERE id = %(id)s;
           UPDATE raw_pages SET anchor = '裁员名单' WHERE url_id = %(id)s""",
        list=SITE + "staff/list",
        id=corpus.id_of("file"),
    )
    request_reindex(corpus.database)
    catch_up(corpus.database)
    title = "SELECT title FROM pages WHERE url = %(url)s"
    assert corpus.sql(title, url=SITE + "file") == [("裁员名单",)]
    assert "titled" in corpus.found("补偿方案")

    with corpus.database.engine.begin() as conn:
        hide(conn)
    assert corpus.found("补偿方案") == set()
    catch_up(corpus.database)
    assert corpus.sql(title, url=SITE + "file") == [("file",)]
    assert corpus.refresh().found("裁员 OR 补偿") == set()


def test_a_footer_passes_to_a_public_page_when_its_owner_turns_internal(corpus):
    footer = "<footer>版权所有 东湖大学 地址 珞瑜路</footer>"
    names = ["s", *(f"news/{n}" for n in range(12))]
    corpus.add({name: html(f"<p>{prose(name)}</p>{footer}", name) for name in names})
    assert corpus.found("珞瑜路") == {"s"}
    corpus.set("privacy.internal_paths", SITE + "s/")
    catch_up(corpus.database)
    [owner] = corpus.refresh().found("珞瑜路")
    assert corpus.found("珞瑜路", insider=True) == {owner}


def test_a_live_copy_stands_in_while_the_preferred_host_is_down(corpus):
    first, mirror = "http://a.test/x", "http://mirror.a.test/x"
    corpus.add({first: "相同 页面", mirror: "相同 页面"})
    for failures, expected in ((0, first), (3, mirror), (0, first)):
        corpus.sql("UPDATE urls SET failures = %(n)s WHERE url = %(url)s", n=failures, url=first)
        catch_up(corpus.database)
        assert corpus.refresh().found("相同") == {expected}


def test_a_hidden_home_page_is_still_no_notice_and_names_no_public_site(corpus):
    home = SITE + "index.html"
    with corpus.database.engine.begin() as conn:
        add_site(conn, home, internal=False)
    corpus.set("privacy.internal_paths", home)
    corpus.add({home: html(f'<p>{prose(1)}</p><p><a href="/a.pdf">附件</a></p>', "保密办公室")})
    assert corpus.sql("SELECT bond FROM attachment_links") == [(Bond.LISTED,)]
    assert corpus.sql("SELECT name FROM sites") == [("",)]
