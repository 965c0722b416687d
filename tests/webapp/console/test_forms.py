"""Forms keep what was typed, and undo nothing that was saved meanwhile."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from indexer.admin.sites import add_site
from indexer.store.settings import load_settings
from tests.corpus import import_records
from tests.webapp.support import fields_of, select, texts

SAVE = {"action": "save"}


@pytest.fixture
def web(make_web):
    web = make_web()
    web.sign_in()
    return web


def stored(web, *names):
    with web.database.engine.connect() as conn:
        return [load_settings(conn)[name] for name in names]


def test_an_older_tab_saves_only_its_own_edits_of_a_site(web):
    with web.database.engine.begin() as conn:
        path = f"/admin/sites/{add_site(conn, 'http://127.0.0.1:8101/', internal=False).id}"
    older = web.open_form(path, "exclude") | SAVE
    web.post_form(path, older | {"internal": "yes", "max_depth": "3"})
    web.post_form(path, older | {"exclude": "/draft/"})
    rules = "SELECT internal, max_depth, exclude FROM sites"
    assert web.sql(rules) == [(True, 3, ["/draft/"])]

    clash = web.post_form(path, older | {"max_depth": "5", "max_pages": "9"})
    assert (clash.status_code, texts(clash, ".clash samp")) == (400, ["3"])
    assert web.sql("SELECT max_depth, max_pages FROM sites") == [(3, None)]
    web.post_form(path, fields_of(clash, "exclude") | SAVE)
    assert web.sql(rules + " WHERE max_pages = 9") == [(True, 5, ["/draft/"])]


def test_any_card_saves_every_edit_and_nothing_else(web):
    older = web.open_form("/admin/settings", "web.name") | SAVE
    web.post_form("/admin/settings", older | {"privacy.internal_paths": "https://a.example/hr/"})
    edited = older | {"web.name": "校内", "rank.link": "0.3"}
    refused = web.post_form("/admin/settings", edited | {"search.memory_mb": "1"})
    assert "1,048,576" in texts(refused, ".notice")[0]
    again = fields_of(refused, "web.name") | SAVE
    web.post_form("/admin/settings", again | {"search.memory_mb": "512"})
    assert stored(web, "web.name", "rank.link", "privacy.internal_paths") == [
        "校内",
        0.3,
        ["https://a.example/hr/"],
    ]
    web.post_form("/admin/settings", older)
    assert "nothing was saved" in texts(web.get("/admin/settings"), ".notice")[-1]


def test_no_button_on_words_loses_a_list(web):
    typed = {"words.synonyms": "甲, 乙", "words.dictionary": "云计算"}
    form = web.open_form("/admin/words", "words.stop") | typed
    looked = fields_of(web.post_form("/admin/words", form | {"action": "propose"}), "words.stop")
    assert typed.items() <= looked.items()
    web.post_form("/admin/words", looked | {"action": "accept", "word": ["云计算", "一卡通"]})
    assert stored(web, *typed) == [["甲, 乙"], ["云计算", "一卡通"]]
    assert texts(web.get("/admin/words"), ".notice") == [
        "Saved, with 1 new word in the dictionary."
    ]
    nothing = web.post_form("/admin/words", {"action": "accept"})
    assert texts(nothing, ".notice") == ["Nothing was changed: No word was chosen."]


def test_a_preview_keeps_the_moved_weights(web):
    form = web.open_form("/admin/ranking", "term") | {"link": "0.4", "q": "讲座"}
    preview = web.post_form("/admin/ranking", form | {"action": "preview"}).location
    assert dict(parse_qsl(urlsplit(preview).query)) == {"q": "讲座", "link": "0.4"}
    form = web.open_form(preview, "term")
    web.post_form("/admin/settings", SAVE | {"rank.user": "0.2"})
    web.post_form(preview, form | SAVE)
    assert stored(web, "rank.link", "rank.user") == [0.4, 0.2]


def test_erasing_the_logs_asks_first(web):
    web.search("讲座")
    web.services.query_log.flush()
    assert web.post_form("/admin/settings", SAVE | {"privacy.log_days": "30"}).status_code == 303
    asked = web.post_form("/admin/settings", SAVE | {"privacy.log_days": "0", "web.name": "校内"})
    assert "searches (1)" in texts(asked, ".question")[0]
    assert stored(web, "privacy.log_days", "web.name") == [30, ""]
    form = {
        node.attributes["name"]: node.attributes["value"] or ""
        for node in select(asked, ".question [name]")
    }
    web.post_form("/admin/settings", form)
    assert stored(web, "privacy.log_days", "web.name") == [0, "校内"]


def test_an_older_tab_saves_only_its_own_edits_of_a_card(web):
    card = {"title": "选课", "url": "https://a.example/", "triggers": "选课"}
    web.post_form("/admin/cards", web.open_form("/admin/cards", "triggers") | card | SAVE)
    older = web.open_form("/admin/cards?edit=1", "triggers") | SAVE
    web.post_form("/admin/cards?edit=1", older | {"last_day": "2030-01-31"})
    web.post_form("/admin/cards?edit=1", older | {"title": "选课系统"})
    assert web.sql("SELECT title, CAST(last_day AS text) FROM cards") == [
        ("选课系统", "2030-01-31")
    ]


def test_a_pin_says_what_really_happened(web):
    import_records(web.database, [{"url": "https://a.example/new", "text": "选课安排"}])
    web.sql(
        """INSERT INTO urls (url, state, reason, redirect_to, depth, found_by) VALUES
           ('https://a.example/old', 'redirected', 'redirects', 'https://a.example/new', 1, 'link'),
           ('https://a.example/lost', 'gone', 'not found', NULL, 1, 'link')"""
    )

    def notice(action, path):
        form = {"action": action, "query": "选课", "url": f"https://a.example/{path}"}
        return texts(web.post_form("/admin/ranking", form, follow_redirects=True), ".notice")[0]

    assert notice("pin", "lost").endswith("this is none: not found.")
    assert notice("pin", "old") == "That address leads to https://a.example/new, which is pinned."
    assert "already" in notice("pin", "new")
    assert "already" in notice("unpin", "old")
    assert web.sql("SELECT url FROM pins") == [("https://a.example/new",)]
