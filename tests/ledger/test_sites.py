import json
import subprocess
import sys

import pytest
from sqlalchemy import text

from indexer.admin.erasing import WouldErase, erasing_at_most
from indexer.admin.reports.inspection import inspect_url
from indexer.admin.reports.status import load_status
from indexer.admin.sites import add_site, add_sites, edit_site, list_sites, remove_site
from indexer.base.errors import ZhusouError
from indexer.base.reasons import Reason
from indexer.indexing.run import catch_up
from indexer.ledger.scope import Scope
from indexer.ledger.sites.lists import parse_site
from indexer.ledger.sites.rules import checked_rules
from indexer.ledger.sites.weights import weigh_sites
from tests.corpus import SITE, Corpus, html, import_records

QUEUED = "SELECT url FROM urls JOIN frontier ON url_id = id"
PAGES = "SELECT url FROM pages"


@pytest.fixture
def stored(database, do):
    """Stores a page at each address, as a crawl would have."""

    def store(*urls, text_of=lambda url: f"这是 {url} 的正文。"):
        import_records(
            database, [{"url": url, "title": "页", "text": text_of(url)} for url in urls]
        )
        do(lambda conn: conn.execute(text("UPDATE urls SET depth = coalesce(depth, 1)")))

    return store


def test_a_seed_needs_no_scheme_and_may_be_chinese(do, column):
    site = do(add_site, "例子.中国/新闻/首页.html")
    assert site.scopes == ["xn--fsqu00a.xn--fiqs8s/%E6%96%B0%E9%97%BB/"]
    assert column(QUEUED) == {site.url}


def test_adding_a_site_again_changes_it_instead(do):
    do(add_site, "a.test/", max_depth=2)
    do(add_site, "https://a.test/other.html", max_pages=5)
    [site] = do(list_sites)
    assert (site.max_depth, site.max_pages, len(site.starts)) == (2, 5, 2)


def test_a_site_at_a_private_address_starts_internal(do):
    assert do(add_site, "intranet.test").internal
    assert not do(add_site, "intranet2.test", internal=False).internal
    assert not do(add_site, "public.test").internal


@pytest.mark.parametrize(
    ("typed", "rules"),
    [
        ("ftp://a.test/", {}),
        ("*.a.test/path", {}),
        ("a.test", {"max_depth": -1}),
        ("a.test", {"max_pages": 0}),
        ("a.test", {"fixed_weight": float("nan")}),
        ("a.test", {"certificate": "不是证书"}),
        ("a.test", {"exclude": ["\0"]}),
    ],
)
def test_bad_input_is_refused_and_adds_nothing(do, typed, rules):
    with pytest.raises(ZhusouError):
        do(add_site, typed, **rules)
    assert do(list_sites) == []


def test_narrowing_removes_pages_and_widening_queues_them_again(database, do, column, stored):
    stored("http://a.test/keep", "http://a.test/old/1")
    site = do(add_site, "a.test")
    do(edit_site, site.id, exclude=["/old/"])
    catch_up(database)
    assert column(PAGES) == column("SELECT url FROM raw_pages") == {"http://a.test/keep"}
    report = do(inspect_url, "a.test/old/1")
    assert (report.reason, report.detail) == (Reason.EXCLUDED, "exclude /old/")
    do(edit_site, site.id, exclude=[])
    assert "http://a.test/old/1" in column(QUEUED)


def test_a_smaller_budget_removes_the_farthest_pages(do, column, stored):
    site = do(add_site, "a.test")
    stored(*(f"http://a.test/{number}" for number in range(3)))
    do(edit_site, site.id, max_pages=2)
    assert len(column(PAGES)) == 2
    do(edit_site, site.id, max_pages=None)
    assert len(column(QUEUED)) == 2


def test_a_removed_site_loses_its_pages_and_an_outer_one_refetches_those_it_links_to(
    database, do, column, stored
):
    outer = do(add_site, "*.a.test")
    home = {"url": "http://www.a.test/", "html": '<a href="//lib.a.test/x">图书馆</a>'}
    import_records(database, [home])
    stored("http://lib.a.test/x", "http://lib.a.test/unlinked", "http://b.test/x")
    inner = do(add_site, "lib.a.test")
    on_lib = "SELECT (url, site_id, state)::text FROM urls WHERE url LIKE '%//lib.%'"
    assert f"(http://lib.a.test/x,{inner.id},indexed)" in column(on_lib)
    assert do(remove_site, inner.id) == []
    assert column(on_lib) == {f"(http://lib.a.test/x,{outer.id},queued)"}
    assert column(PAGES) == {home["url"], "http://b.test/x"}
    do(remove_site, outer.id)
    assert column("SELECT url FROM urls") == column(PAGES) == {"http://b.test/x"}


def test_a_removed_internal_site_leaves_its_folder_internal(database, do):
    corpus = Corpus(database)
    do(add_site, SITE)
    staff = do(add_site, SITE + "staff/", internal=True)
    corpus.add({"a": "工资 公开", "staff/pay": "工资 内部"})
    [notice] = do(remove_site, staff.id)
    assert notice.startswith("school.example/staff/ stays internal")
    assert corpus.found("工资", insider=True) == {"a"}
    assert corpus.add({"staff/pay": "工资 内部"}).found("工资") == {"a"}

    [added] = do(add_sites, [parse_site(SITE + "staff/")])
    assert "starts internal, as its folder is internal" in added.notices[0]
    assert corpus.found("工资") == {"a"}
    do(add_site, SITE + "staff/", internal=False)
    assert corpus.found("工资") == {"a", "staff/pay"}


def test_a_site_inside_a_removed_internal_one_stays_internal(do):
    outer = do(add_site, "intranet.test")
    do(add_site, "intranet.test/news/", internal=False)
    do(remove_site, outer.id)
    assert [site.internal for site in do(list_sites)] == [True]


def test_a_domain_is_not_inside_the_site_of_its_start_page(do):
    portal = do(add_site, "www.a.test", internal=True)
    assert not do(add_site, "*.a.test").internal
    do(remove_site, portal.id)
    assert [site.internal for site in do(list_sites)] == [False]


def test_adding_a_site_says_what_the_operator_may_not_expect(do):
    def add(typed, **rules):
        [added] = do(add_sites, [parse_site(typed)], **rules)
        return added.is_new, " ".join(added.notices)

    assert add("a.test", exclude=["/draft/"]) == (True, "")
    assert add("a.test") == (False, "")
    assert "will not be crawled: exclude /draft/" in add("a.test/draft/")[1]
    assert "`zhusou site add http://intranet.test/ --public`" in add("intranet.test")[1]
    assert "stays internal" in add("intranet.test/news/", internal=False)[1]


def test_a_change_that_would_erase_pages_is_counted_and_undone(database, do, column, stored):
    stored("http://a.test/old/1", "http://a.test/old/2", "http://a.test/new")
    with (
        pytest.raises(WouldErase) as warning,
        database.engine.begin() as conn,
        erasing_at_most(conn, 1),
    ):
        add_site(conn, "a.test", exclude=["/old/"])
    assert (warning.value.pages, len(column(PAGES)), do(list_sites)) == (2, 3, [])


def test_an_imported_page_needs_no_include_rule(database, do):
    corpus = Corpus(database).add(a="导入 页面")
    do(add_site, SITE, include=["/news/"])
    assert corpus.found("导入") == {"a"}


def test_a_site_is_named_by_the_operator_or_else_by_its_home_page(database, do):
    def names():
        catch_up(database)
        return [site.name for site in do(list_sites)]

    first, _ = do(add_site, "a.test", fixed_name=" 教务处 "), do(add_site, "b.test")
    meta = '<meta name="SiteName" content="东湖市人民政府">'
    pages = {
        "http://a.test/": html("甲", "首页 - 本科生院"),
        "http://b.test/": html("乙", "首页", meta),
    }
    Corpus(database).add(pages | {"http://b.test/x/": html("丙", "别的")})
    assert names() == ["教务处", "东湖市人民政府"]
    do(edit_site, first.id, fixed_name=None)
    assert names() == ["本科生院", "东湖市人民政府"]


def test_adding_many_sites_reads_the_known_ones_no_more_often_than_adding_a_few(do, monkeypatch):
    loads = []
    monkeypatch.setattr(Scope, "__init__", counted(Scope.__init__, loads))
    for count in (3, 60):
        loads.append([])
        do(add_sites, [parse_site(f"s{count}-{n}.test") for n in range(count)], max_depth=2)
    assert len(loads[0]) == len(loads[1])
    assert len(do(list_sites)) == 63


def counted(function, rounds):
    return lambda *arguments: rounds[-1].append(function(*arguments))


def test_status_gives_each_sites_inclusion_rate(do, stored):
    do(add_site, "a.test")
    stored(*(f"http://a.test/{number}" for number in range(3)))
    status = do(load_status)
    assert (status.pages, status.queue, status.states["queued"]) == (3, 1, 1)
    assert status.sites[0].inclusion_rate == 0.75


def test_inspect_says_why_an_unknown_address_is_unknown(do):
    do(add_site, "a.test", exclude=["/x"])
    reasons = [do(inspect_url, url).reason for url in ("b.test", "a.test/x")]
    assert reasons == [Reason.OUT_OF_SCOPE, Reason.EXCLUDED]


def test_a_site_of_copies_weighs_little_unless_the_operator_says_otherwise(do, stored):
    for host, rules in (("good", {}), ("copied", {}), ("set", {"fixed_weight": 3})):
        do(add_site, f"{host}.test", **rules)
    stored(*(f"http://good.test/{n}" for n in range(3)))
    copies = (f"http://{host}.test/{n}" for host in ("copied", "set") for n in range(60))
    stored(*copies, text_of=lambda _: "千篇一律")
    do(weigh_sites)
    good, copied, fixed = (site.weight for site in do(list_sites))
    assert copied < 0.5 < good < fixed == 3


def test_the_command_takes_a_file_and_asks_before_it_removes(database, zhusou, tmp_path):
    listed = tmp_path / "sites.txt"
    listed.write_bytes("网址,名称\r\n127.0.0.2:9,教务处\r\n127.0.0.3:9/a/,\r\n".encode("gbk"))
    zhusou("site", "add", listed, "--exclude", "/x", "--depth", 2, check=True)
    zhusou("site", "add", "127.0.0.2:9", "--exclude", "/y", "--reset", "depth", check=True)
    assert zhusou("site", "remove", "2", input="n\n").returncode == 1
    sites = json.loads(zhusou("site", "list", "--json").stdout)
    assert [(s["exclude"], s["max_depth"]) for s in sites] == [(["/x", "/y"], None), (["/x"], 2)]
    assert sites[0]["name"] == "教务处"
    zhusou("site", "remove", "127.0.0.3:9/a/", input="y\n", check=True)
    listed.write_text("127.0.0.4:9\nftp://x/\n")
    assert "line 2" in zhusou("site", "add", listed).stderr
    assert zhusou("site", "list").stdout.count("\n") == 1


def test_rendering_is_refused_without_its_extra(do, monkeypatch):
    monkeypatch.setitem(sys.modules, "scrapy_playwright", None)
    with pytest.raises(ZhusouError, match="scripts/install render"):
        do(add_site, "a.edu.cn", render=True)
    assert do(list_sites) == []


def test_a_second_start_in_the_same_folder_joins_its_site(do):
    first = do(add_site, "a.edu.cn/help/")
    second = do(add_site, "a.edu.cn/help/main.html")
    assert second.id == first.id != do(add_site, "a.edu.cn/help/zh/main.html").id
    assert second.starts == ["http://a.edu.cn/help/", "http://a.edu.cn/help/main.html"]


def test_adding_a_site_and_reading_the_status_load_no_index_code(database):
    code = """
import sys
from indexer.admin import sites
from indexer.admin.reports import status
from indexer.store.database import open_database
with open_database() as database, database.engine.begin() as conn:
    sites.add_site(conn, "127.0.0.1", exclude=["/a"])
    status.load_status(conn)
print({"numpy", "turbohtml"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("typed", "rules"),
    [
        ("/news/,/old/", ["/news/", "/old/"]),
        ("/news/ ；*.pdf", ["/news/", "*.pdf"]),
        ("/list/1,2.html", ["/list/1,2.html"]),
        ("/;jsessionid=", ["/;jsessionid="]),
        ("/my files/", ["/my files/"]),
    ],
)
def test_several_rules_typed_as_one_are_parted(typed, rules):
    assert checked_rules({"exclude": [typed]})["exclude"] == rules
