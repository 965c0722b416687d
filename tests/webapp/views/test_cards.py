from datetime import UTC, datetime, timedelta

import pytest

from indexer.admin.sites import add_site
from tests.webapp.support import MARKUP, OUTSIDE, PASSWORD, Web, select, texts
from webapp.auth.accounts import Role, save_account, set_password

TODAY = datetime.now(UTC).astimezone().date()
PORTAL = "https://portal.example/app?utm_source=a#/card"
CARDS = [
    {"title": "校园卡", "triggers": "一卡通 校园卡、IT；Wi-Fi", "description": MARKUP},
    {"title": "挂失", "triggers": "校园卡挂失", "first_day": TODAY, "last_day": TODAY},
    {"title": "迎新", "triggers": "迎新", "first_day": TODAY + timedelta(2)},
    {"title": "毕业", "triggers": "毕业", "last_day": TODAY - timedelta(1)},
    {"title": "工资", "triggers": "工资", "site_id": 2},
    {"title": "报销", "triggers": "报销", "url": "127.0.0.1:8102/pay"},
]


def post(web, action="save", **fields):
    return web.post_form("/admin/cards", {"url": PORTAL, "action": action} | fields)


def titles(web, query, **options):
    return [card["title"] for card in web.search(query, **options)["cards"]]


@pytest.fixture(scope="module")
def clients(make_database):
    """An admin who has made the cards, the editor of the public site 1, and a visitor."""
    with make_database() as database:
        with database.engine.begin() as conn:
            add_site(conn, "http://127.0.0.1:8101/", internal=False)
            add_site(conn, "http://127.0.0.1:8102/", internal=True)
            for name, role, site_ids in (("admin", Role.ADMIN, []), ("editor", Role.EDITOR, [1])):
                set_password(conn, save_account(conn, name, role, site_ids)[0].name, PASSWORD)
        admin, editor, visitor = webs = [Web(database) for _ in range(3)]
        admin.sign_in()
        editor.sign_in(name="editor")
        assert {post(admin, **card).status_code for card in CARDS} == {303}
        yield admin, editor, visitor
        for web in webs:
            web.services.close()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("一卡通", ["校园卡"]),
        ("校園卡怎么充值", ["校园卡"]),
        ('"校园卡" 挂失 site:a.example', ["挂失", "校园卡"]),
        ("ＩＴ服务", ["校园卡"]),
        ("wi-fi 密码", ["校园卡"]),
        ("suite 校园 -一卡通 inurl:it", []),
        ("迎新 毕业", []),
        ("工资 报销", []),
    ],
)
def test_a_card_comes_for_queries_that_hold_a_trigger(clients, query, expected):
    assert titles(clients[2], query, address=OUTSIDE) == expected


def test_insiders_see_the_cards_of_internal_sites_and_pages(clients):
    assert titles(clients[2], "工资 报销") == ["工资", "报销"]


def test_a_card_is_shown_as_it_was_typed_and_on_the_first_page_alone(clients):
    visitor = clients[2]
    card = {"title": "校园卡", "url": PORTAL, "description": MARKUP}
    assert visitor.search("一卡通")["cards"] == [card]
    page = visitor.get("/search?q=一卡通")
    assert texts(page, ".service-card p") == [MARKUP]
    assert select(page, ".service-card a")[0].attributes["href"] == PORTAL
    assert not select(visitor.get("/search?q=一卡通&page=2"), ".service-card")


@pytest.mark.parametrize(
    "wrong",
    [
        {"title": " "},
        {"url": "javascript:alert(1)"},
        {"triggers": "，！"},
        {"first_day": "明天"},
        {"first_day": "2026-02-01", "last_day": "2026-01-01"},
        {"site_id": 9},
        {"id": 99},
        CARDS[4],
    ],
)
def test_a_wrong_card_is_refused_and_its_form_kept(clients, wrong):
    refused = post(clients[0], **{"title": "题", "triggers": "词", "description": ""} | wrong)
    assert refused.status_code == 400
    assert select(refused, "[name=triggers]")[0].attributes["value"] == wrong.get("triggers", "词")


def test_an_editor_tends_only_their_own_sites_cards(clients):
    _, editor, visitor = clients
    card = {"title": "选课", "triggers": "选课"}
    for foreign in ({}, {"site_id": 2}, {"site_id": 1, "id": 5}, {"id": 1, "action": "remove"}):
        assert post(editor, **card | foreign).status_code == 403
    assert post(editor, **card, site_id=1).status_code == 303
    page = editor.get("/admin/cards")
    assert texts(page, "td:first-child a") == ["选课"]
    path = select(page, "a[href*='edit=']")[0].attributes["href"]
    fields = editor.open_form(path, "triggers")
    assert post(editor, **fields | {"title": "选课系统"}).status_code == 303
    assert titles(visitor, "选课") == ["选课系统"]
    assert post(editor, "remove", id=fields["id"]).status_code == 303
    assert titles(visitor, "选课") == []
