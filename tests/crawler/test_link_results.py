"""What cannot be read is found by the text of the link to it."""

from types import SimpleNamespace

import pytest

from indexer.admin.check import check_index
from indexer.admin.erasing import erasing_at_most
from indexer.admin.importing import stored_pages
from indexer.admin.reports.inspection import inspect_url
from indexer.admin.takedown import parse_target, take_down
from indexer.base.reasons import Reason
from indexer.indexing.run import catch_up
from indexer.ledger.restrictions import Audience, release, restrict
from indexer.search.searcher import Searcher
from indexer.search.types import SearchRequest
from indexer.store.settings import save_setting
from tests.corpus import Corpus, html
from tests.crawler.sites import Answer, page, prose, redirect

CAPTCHA = "<title>验证</title><p>请输入验证码</p><form><input name=captcha></form>"


def links(*pairs):
    return "".join(f'<li><a href="{href}">{text}</a></li>' for href, text in pairs)


@pytest.fixture(scope="module")
def school(shared_world):
    world = shared_world
    other = world.serve({"*": page("别处")}).url
    menu = f"<nav><ul>{links((f'{other}/mail', '师生邮箱'), ('/list', '通知'))}</ul></nav>"
    entries = links(
        ("/jump", "迎新晚会回顾"),
        ("/plan.dwg", "校园总平面图"),
        ("/grades", "成绩查询"),
        ("/gate", "招标文件领取"),
        ("/garbled", "食堂开放时间"),
        ("/secret/a.exe", "爬虫禁区图纸"),
        ("/draft/a.exe", "排除目录图纸"),
        (f"{other}/more", "更多"),
        ("/staff/", "教工"),
    )
    site = world.serve(
        {
            "/robots.txt": Answer("User-agent: *\nDisallow: /secret/", kind="text/plain"),
            "/": f"<title>首页</title>{menu}<p>{prose('首页')}</p>",
            "/list": f"""<title>通知</title>{menu}<ul>{entries}
                <li><a href="{other}/s/1">运动会报名开始</a><span>2024-05-06</span></li>
                <li><a rel="nofollow" href="{other}/ad">赞助商广告</a></li></ul>
                <p>{prose("列表")}据<a href="{other}/cited">引用来源</a>报道，会期不变。</p>
                <div style="display:none"><a href="{other}/spam">暗藏博彩</a></div>
                <div class="comments"><a href="{other}/shop">留言推销</a></div>""",
            "/jump": redirect(f"{other}/s/2"),
            "/plan.dwg": Answer(b"AC1032\1\2" * 50, kind="application/octet-stream"),
            "/grades": Answer("", 401),
            "/gate": CAPTCHA,
            "/garbled": Answer(page("乱码", text=prose("乱码")).encode("gbk")),
            "/staff/": page("教工", (f"{other}/oa", "办公系统")),
        }
    )
    world.add(site.url, internal=False, exclude=["/draft/"])
    world.crawl()
    return SimpleNamespace(site=site, url=site.url, other=other)


def hits(world, query, insider=False):
    return Searcher(world.database).search(SearchRequest(query, insider=insider)).results


def targets(world, query, insider=False):
    return [hit.url for hit in hits(world, query, insider) if hit.file_type == "link"]


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("运动会报名开始", "{other}/s/1"),
        ("师生邮箱", "{other}/mail"),
        ("迎新晚会回顾", "{url}/jump"),
        ("校园总平面图", "{url}/plan.dwg"),
        ("成绩查询", "{url}/grades"),
        ("招标文件领取", "{url}/gate"),
    ],
)
def test_a_link_is_found_by_its_text_and_marked(shared_world, school, text, target):
    hit = hits(shared_world, text)[0]
    assert (hit.url, hit.link) == (target.format(**vars(school)),) * 2
    assert (hit.title, hit.file_type, hit.has_snapshot) == (text, "link", False)


def test_it_takes_the_date_beside_it(shared_world, school):
    assert str(hits(shared_world, "运动会报名")[0].published) == "2024-05-06"


def test_a_garbled_page_is_found_by_its_link_and_flagged(shared_world, school):
    hit = hits(shared_world, "食堂开放时间")[0]
    assert (hit.url, hit.title, hit.snippet) == (school.url + "/garbled", "食堂开放时间", "")
    assert shared_world.verdict(hit.url) == ("indexed", Reason.GARBLED)


@pytest.mark.parametrize(
    "text", ["爬虫禁区", "排除目录", "赞助商", "引用来源", "暗藏博彩", "留言推销", "更多"]
)
def test_what_is_barred_or_not_vouched_for_makes_none(shared_world, school, text):
    assert targets(shared_world, text, insider=True) == []


def test_it_is_no_page_of_the_site(shared_world, school):
    database = shared_world.database
    assert shared_world.pages(school.site) == {"/", "/list", "/gate", "/garbled", "/staff/"}
    assert len(list(stored_pages(database))) == 5
    assert shared_world.verdict(school.url + "/grades") == ("skipped", Reason.LOGIN)
    assert check_index(database).faults == []
    with database.engine.begin() as conn:
        assert inspect_url(conn, school.other + "/s/1").linked_on == school.url + "/list"


def test_it_is_as_visible_as_its_carrier_at_once(shared_world, school):
    world, engine = shared_world, shared_world.database.engine
    office = [school.other + "/oa"]
    assert targets(world, "办公系统") == office
    carrier = [world.row(school.url + "/staff/").id]
    with engine.begin() as conn:
        restrict(conn, carrier, "test", Audience.NOBODY)
    assert targets(world, "办公系统", insider=True) == []
    with engine.begin() as conn:
        release(conn, carrier, "test")
        save_setting(conn, "privacy.internal_paths", school.url + "/staff/")
    assert (targets(world, "办公系统"), targets(world, "办公系统", insider=True)) == ([], office)


def test_a_takedown_of_its_target_or_carrier_erases_it_at_once(shared_world, school):
    world, engine = shared_world, shared_world.database.engine
    with engine.begin() as conn:
        removal = take_down(conn, parse_target(conn, school.other + "/s/1"))
    assert removal.removed == [school.other + "/s/1"]
    assert targets(world, "运动会报名") == []
    with engine.begin() as conn, erasing_at_most(conn, 1):
        take_down(conn, parse_target(conn, school.url + "/list"))
    assert targets(world, "成绩查询") == []
    catch_up(world.database)
    assert targets(world, "运动会报名") == targets(world, "成绩查询") == []
    assert targets(world, "师生邮箱") == [school.other + "/mail"]


@pytest.mark.parametrize("linked", [1, 5])
def test_no_number_from_a_roster_becomes_a_result(database, linked):
    names = ["张伟", "王芳", "李娜", "刘洋", "陈静"]
    people = [(f"https://cards.example/{n}", f"{x} 1391234567{n}") for n, x in enumerate(names)]
    roster = links(*people[:linked], ("https://cards.example/", "电子名片夹"))
    roster += "".join(f"<li>{text}</li>" for _, text in people[linked:])
    repairs = links(("https://repairs.example/", "报修 13800001111"))
    pages = {"roster": f"<ul>{roster}</ul>", "repairs": f"<ul>{repairs}</ul>"}
    corpus = Corpus(database).add({name: html(body, name) for name, body in pages.items()})
    titles = corpus.sql("SELECT title FROM page_entries WHERE file_type = 'link'")
    assert {row.title for row in titles} == {"电子名片夹", "报修 13800001111"}
