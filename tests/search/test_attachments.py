"""One crawl of notices and their files."""

from datetime import date
from types import SimpleNamespace

import pytest

from indexer.indexing.run import catch_up
from indexer.ledger.restrictions import Audience, release, restrict
from indexer.search.types import SearchRequest
from tests.corpus import Corpus
from tests.crawler.conftest import shared_world  # noqa: F401
from tests.crawler.sites import Answer, page, prose, redirect
from tests.extract.formats.samples import saved

AWARD = "关于评选国家奖助金的通知"


def file(text):
    return Answer(text.encode(), kind="text/plain; charset=utf-8")


def notice(title, day, *links, more=""):
    anchors = "".join(f'<p><a href="{href}">{text}</a></p>' for href, text in links)
    head = f'<title>{title}</title><meta name="pubdate" content="{day}">'
    return f"{head}<h1>{title}</h1>{more or f'<p>{prose(day)}</p>'}{anchors}"


@pytest.fixture(scope="module")
def crawled(shared_world):  # noqa: F811
    forms = {f"/form{n}.txt": file(f"公用表格{prose(n)}") for n in range(4)}
    pages = {
        "/award.html": notice(
            AWARD, "2024-05-06", ("/8C2D_5E6F.xlsx", "附件1.xlsx"), ("/get?id=2", "附件2：答辩安排")
        ),
        "/again.html": notice(
            "答辩提醒", "2024-06-01", ("/8C2D_5E6F.xlsx", "附件"), ("/download?id=3", "评分细则")
        ),
        "/rules.html": notice(
            "馆务公告", "2023-01-09", more='<div pdfsrc="/P020230109.pdf"></div>'
        ),
        "/forms.html": page("公用表格下载", *((url, f"公用表格{url[5]}号") for url in forms)),
        "/staff.html": notice("岗位调整方案", "2022-03-04", ("/gwtz-final.txt", "附件")),
        "/lapsing.html": notice("录取名单公示", "2022-05-06", ("/lqmd-final.txt", "附件")).replace(
            "<h1>", '<meta name="robots" content="unavailable_after: 2099-01-01"><h1>'
        ),
        **{
            f"/break{year}.html": notice(
                f"{year}年寒假放假通知", f"{year}-01-05", (f"/{year}0105.txt", "附件")
            )
            for year in (2023, 2024)
        },
    }
    site = shared_world.serve(
        {
            "/": page("首页", *pages),
            "/8C2D_5E6F.xlsx": Answer(saved("sample.xlsx")),
            "/download?id=3": "<p>请输入验证码<input name=code>",
            "/get?id=2": redirect("/store/77.txt"),
            "/store/77.txt": file("候选人依次陈述"),
            "/P020230109.pdf": Answer(saved("sample.pdf")),
            "/gwtz-final.txt": file("空白登记卡"),
            "/lqmd-final.txt": file("回执模板"),
            **{f"/{year}0105.txt": file(prose(year)) for year in (2023, 2024)},
            **pages,
            **forms,
        }
    )
    shared_world.add(f"{site.url}/", internal=False)
    shared_world.crawl()
    corpus = Corpus(shared_world.database)

    def search(query):
        return corpus.refresh().searcher.search(SearchRequest(query)).results

    return SimpleNamespace(url=site.url, search=search, corpus=corpus)


def test_an_untitled_file_takes_the_title_and_date_of_its_first_notice(crawled):
    [hit] = crawled.search("国家励志奖学金")
    assert (hit.file_type, hit.title, hit.published) == ("xlsx", AWARD, date(2024, 5, 6))
    linked = hit.as_json()["attached_to"]
    assert (linked["url"], linked["title"]) == (f"{crawled.url}/award.html", AWARD)


def test_a_file_behind_a_redirect_keeps_its_own_title(crawled):
    [hit] = crawled.search("候选人")
    assert (hit.title, hit.published, hit.attached_to.title) == (
        "附件2：答辩安排",
        date(2024, 5, 6),
        AWARD,
    )


def test_a_notice_and_its_file_are_one_result(crawled):
    [hit] = crawled.search(AWARD)
    assert hit.url == f"{crawled.url}/award.html"
    assert f"{crawled.url}/8C2D_5E6F.xlsx" in [each.url for each in hit.attachments]


def test_a_list_of_downloads_hides_none_of_its_files(crawled):
    files = [hit for hit in crawled.search("公用表格") if hit.file_type == "txt"]
    assert [hit.attached_to.title for hit in files] == ["公用表格下载"] * 4


def test_a_notice_that_only_embeds_a_file_is_found_by_its_text(crawled):
    [hit] = crawled.search("古籍阅览室")
    assert (hit.url, hit.title) == (f"{crawled.url}/rules.html", "馆务公告")
    assert "<mark>" in hit.snippet
    [hit] = crawled.search("古籍阅览室 filetype:pdf")
    assert (hit.file_type, hit.attached_to.title) == ("pdf", "馆务公告")


def test_files_that_bear_their_notices_titles_leave_the_editions_as_they_are(crawled):
    [hit] = crawled.search("寒假放假通知")
    assert hit.url == f"{crawled.url}/break2024.html"


def test_a_file_takes_no_title_that_would_outlast_its_notice(crawled):
    [hit] = crawled.search("回执模板")
    assert (hit.title, hit.attached_to.title) == ("lqmd-final.txt", "录取名单公示")


def test_a_file_has_its_notices_title_only_while_that_is_not_held_back(crawled):
    database, ids = crawled.corpus.database, [crawled.corpus.id_of(f"{crawled.url}/staff.html")]
    with database.engine.begin() as conn:
        restrict(conn, ids, "login", Audience.INSIDERS)
    catch_up(database)
    assert crawled.search("登记卡")[0].title == "gwtz-final.txt"
    with database.engine.begin() as conn:
        release(conn, ids, "login")
    catch_up(database)
    assert crawled.search("登记卡")[0].title == "岗位调整方案"


def test_a_file_says_nothing_of_a_notice_that_is_hidden(crawled):
    assert crawled.search("登记卡")[0].title == "岗位调整方案"
    crawled.corpus.set("privacy.internal_paths", f"{crawled.url}/staff.html")
    assert crawled.search("登记卡")[0].attached_to is None
    crawled.corpus.take_down(f"{crawled.url}/staff.html")
    [hit] = crawled.search("登记卡")
    assert (hit.title, hit.published) == ("gwtz-final.txt", None)
