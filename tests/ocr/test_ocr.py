"""One crawl of a site with a scan and a picture notice. OCR reads three small pictures."""

import io
import json
import sys
from importlib.resources import files
from types import SimpleNamespace

import pytest
from PIL import Image, ImageDraw, ImageFont

from indexer.admin.takedown import Target, take_down
from indexer.base.errors import ZhusouError
from indexer.base.reasons import Reason
from indexer.extract.model.document import RawPage
from indexer.extract.parse import parse
from indexer.indexing.maintenance import maintain
from indexer.indexing.run import catch_up
from indexer.ocr.run import read_waiting_pictures
from indexer.search.searcher import Searcher
from indexer.search.types import SearchRequest
from indexer.store.pictures import next_picture
from indexer.store.raw_pages import add_to_backlog
from tests.crawler.conftest import shared_world  # noqa: F401
from tests.crawler.sites import Answer, page, prose

ID_NUMBER = "11010519491231002X"


def drawn(*lines):
    picture = Image.new("RGB", (520, 260), "white")
    font = ImageFont.truetype("wqy-microhei.ttc", 26)
    ImageDraw.Draw(picture).multiline_text((30, 40), "\n".join(lines), "black", font, spacing=22)
    return picture


def file(kind, *pictures):
    saved = io.BytesIO()
    more = (
        {"save_all": True, "append_images": pictures[1:], "resolution": 150}
        if kind == "PDF"
        else {}
    )
    pictures[0].save(saved, kind, **more)
    return Answer(saved.getvalue(), kind=Image.MIME[kind])


def showing(title, *sources, text="", head=""):
    pictures = "".join(f'<p><img src="{source}"></p>' for source in sources)
    return f"{head}<title>{title}</title><h1>{title}</h1><p>{text}</p>{pictures}"


@pytest.fixture(scope="module")
def crawled(shared_world, zhusou):  # noqa: F811
    world = shared_world
    stamped = drawn("游泳馆暂停开放。", "后勤保障处", "2024年5月1日")
    ImageDraw.Draw(stamped).ellipse((50, 75, 165, 190), outline=(230, 40, 40), width=4)
    scan = file("PDF", stamped.rotate(2, fillcolor="white"), drawn("救生员另行培训。").rotate(180))
    poster = file("PNG", drawn("请失主领取校园卡", ID_NUMBER))
    pages = {
        "scan.pdf": scan,
        "notice.html": showing("招领启事", "/upload/a.png"),
        "barred.html": showing("不可抓取", "/private/b.png", "/draft/c.png"),
        "long.html": showing("图文报道", "/upload/d.png", text=prose("long", 400)),
        "shy.html": showing(
            "谢绝", "/upload/e.png", head="<meta name=robots content=noimageindex>"
        ),
        "torn.html": showing("残缺", "/upload/torn.png"),
        "other.html": showing("招领启事", "/upload/same.png"),
    }
    site = world.serve({f"/news/{name}": answer for name, answer in pages.items()})
    site.routes |= {
        "/news/": page("首页", *pages, "/upload/linked.png"),
        "/robots.txt": Answer("User-agent: *\nDisallow: /private/", kind="text/plain"),
        "/upload/a.png": poster,
        "/upload/torn.png": Answer(poster.body[:200], kind="image/png"),
        "/upload/same.png": poster,
    }
    world.add(f"{site.url}/news/", exclude=["/draft/"])
    world.crawl()

    def command(*arguments):
        return zhusou(*arguments, env=world.env, check=True).stdout

    with world.database.engine.connect() as conn:
        first = next_picture(conn)
    before = json.loads(command("status", "--json"))
    said = command("ocr")
    return SimpleNamespace(
        world=world, site=site, command=command, first=first, before=before, said=said
    )


def hits(crawled, query):
    return Searcher(crawled.world.database).search(SearchRequest(query, insider=True)).results


def names(crawled, query):
    return {hit.url.rpartition("/")[2] for hit in hits(crawled, query)}


def test_the_crawl_leaves_pictures_in_a_queue_and_equal_ones_are_read_once(crawled):
    assert (crawled.before["pictures"], crawled.before["has_ocr"]) == (4, True)
    assert (crawled.first.position, crawled.said) == (0, "3 pictures read.\n")


def test_only_the_pictures_of_a_page_with_little_text_are_fetched_as_rules_allow(crawled):
    fetched = {path for path in crawled.site.paths if path.endswith(".png")}
    assert fetched == {"/upload/a.png", "/upload/same.png", "/upload/torn.png"}
    assert crawled.world.verdict(f"{crawled.site.url}/upload/a.png") == ("skipped", Reason.PICTURE)


def test_a_scan_is_found_by_each_page_though_stamped_skewed_or_upside_down(crawled):
    [scan] = hits(crawled, "游泳馆 后勤保障处 救生员")
    assert str(scan.published) == "2024-05-01"
    assert crawled.world.verdict(scan.url)[1] != Reason.SCANNED


def test_a_notice_is_found_by_its_picture_with_details_masked(crawled):
    assert names(crawled, "招领 校园卡") <= {"notice.html", "other.html"}
    snippet = hits(crawled, "招领 校园卡")[0].snippet
    assert "110***" in snippet
    assert ID_NUMBER not in snippet


def test_a_damaged_picture_is_counted_and_waits_no_longer(crawled):
    assert "0 pictures to read, 1 unreadable" in crawled.command("status")


def test_without_the_extra_the_command_says_how_to_install_it(crawled, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(ZhusouError, match="scripts/install ocr"):
        read_waiting_pictures(crawled.world.database, print)


def test_the_demo_has_a_scan_that_waits_for_ocr():
    content = (files("zhusou.demo") / "pool-notice.pdf").read_bytes()
    parsed = parse(RawPage("http://localhost/a.pdf", content))
    assert (parsed.problem, len(parsed.pictures)) == (Reason.SCANNED, 1)


def test_a_rebuilt_index_has_the_text_with_nothing_read_again(crawled):
    crawled.command("reindex")
    assert names(crawled, "救生员") == {"scan.pdf"}
    crawled.command("check")
    assert crawled.command("ocr") == "No picture waits to be read.\n"


def test_a_takedown_erases_what_was_read(crawled):
    world = crawled.world

    def erase(path):
        with world.database.engine.begin() as conn:
            take_down(conn, Target(crawled.site.url + path, is_prefix=False))

    erase("/upload/a.png")
    catch_up(world.database)
    assert names(crawled, "校园卡") == {"other.html"}
    for name in ("other.html", "scan.pdf", "torn.html"):
        erase(f"/news/{name}")
    with world.database.engine.begin() as conn:  # as a crawl would, while the purge runs
        add_to_backlog(conn, [world.sql("SELECT min(url_id) FROM raw_pages")[0][0]])
    maintain(world.database.engine, thorough=True)
    assert world.sql("SELECT * FROM picture_texts") == []
    assert world.sql("SELECT url FROM raw_pages WHERE url LIKE '%.png'") == []
