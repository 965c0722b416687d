"""Every route against every role, and what an account that is bound to a site can learn."""

import re

import pytest

from indexer.admin.sites import add_site
from tests.corpus import import_records
from tests.webapp.support import OUTSIDE, PASSWORD, Web, select, texts
from webapp.auth.accounts import Role, save_account, set_password
from webapp.auth.keys import add_key

OWN, OTHER = "http://127.0.0.1:8101/", "http://127.0.0.1:8102/"  # sites 1 and 2, both internal
ACCOUNTS = {
    "admin": (Role.ADMIN, []),
    "editor": (Role.EDITOR, [1]),
    "viewer": (Role.VIEWER, []),
}

# What is open to a role below admin. Every other page and action must refuse it.
PAGES = {
    Role.VIEWER: {
        "/admin", "/admin/", "/admin/sites", "/admin/sites/1", "/admin/addresses", "/admin/broken",
        "/admin/inspect", "/admin/queries", "/admin/queries/1.csv", "/admin/password",
    },
    Role.EDITOR: {"/admin/ranking", "/admin/cards", "/admin/words", "/admin/words/vocabulary"},
}  # fmt: skip
ACTIONS = {
    Role.VIEWER: {"/admin/password change"},
    Role.EDITOR: {
        "/admin/ranking preview", "/admin/ranking pin", "/admin/ranking unpin",
        "/admin/words save", "/admin/words propose", "/admin/words accept",
        "/admin/words/vocabulary add", "/admin/words/vocabulary switch",
        "/admin/cards save", "/admin/cards remove",
        "/admin/sites/1 revisit", "/admin/sites/1 fetch", "/admin/inspect fetch",
    },
}  # fmt: skip


@pytest.fixture(scope="module")
def staff(make_database):
    """A client for each account, and for nobody."""
    with make_database() as database:
        with database.engine.begin() as conn:
            add_site(conn, OWN)
            add_site(conn, OTHER)
            for name, (role, site_ids) in ACCOUNTS.items():
                set_password(conn, save_account(conn, name, role, site_ids)[0].name, PASSWORD)
        links = f'<a href="{OWN}a">机密链接</a><a href="{OWN}gone">机密死链</a>'
        records = [
            {"url": OWN + "a", "title": "教务通知", "text": "选课安排"},
            {"url": OTHER + "secret", "html": f"<title>机密</title><p>机密选课安排</p>{links}"},
        ]
        import_records(database, records)
        clients = {name: Web(database) for name in [*ACCOUNTS, "nobody"]}
        for name in ACCOUNTS:
            assert clients[name].sign_in(name=name).status_code == 302
        yield clients
        for client in clients.values():
            client.services.close()


def routes(web, prefix):
    rules = [rule for rule in web.app.url_map.iter_rules() if rule.rule.startswith(prefix)]
    return [
        (re.sub("<.*?>", "1", rule.rule), rule)
        for rule in rules
        if rule.rule not in ("/admin/login", "/admin/logout")
    ]


def opened(table, role):
    return {each for least, some in table.items() if least <= role for each in some}


def test_nobody_gets_in_without_signing_in(staff):
    web = staff["nobody"]
    assert len(routes(web, "/admin")) > 15
    for path, rule in routes(web, "/admin"):
        for method in rule.methods - {"OPTIONS"}:
            assert web.request(method, path).location.startswith("/admin/login"), rule


@pytest.mark.parametrize("name", ACCOUNTS)
def test_a_role_opens_only_its_pages(staff, name):
    web, (role, _) = staff[name], ACCOUNTS[name]
    paths = {path for path, rule in routes(web, "/admin") if "GET" in rule.methods}
    responses = {path: web.get(path) for path in paths}
    allowed = {path for path in paths if responses[path].status_code != 403}
    assert allowed == (paths if role is Role.ADMIN else opened(PAGES, role))
    for path in allowed:
        assert responses[path].status_code < 500
        for link in select(responses[path], "a[href^='/admin']"):
            target = re.sub(r"[?#].*", "", link.attributes["href"])
            assert target in allowed or target not in paths, f"{path} offers {target}"


@pytest.mark.parametrize("name", ["editor", "viewer"])
def test_a_role_posts_only_its_actions(staff, name):
    web, (role, _) = staff[name], ACCOUNTS[name]
    token = web.open_form("/admin/password", "new_password")["csrf_token"]
    allowed = set()
    for path, rule in routes(web, "/admin"):
        if "POST" not in rule.methods:
            continue
        view = web.app.view_functions[rule.endpoint]
        declared = view.permissions.actions if hasattr(view, "permissions") else ()
        offered = [n.attributes["value"] for n in select(staff["admin"].get(path), "[name=action]")]
        for action in {"", *declared, *offered}:
            response = web.request("POST", path, data={"csrf_token": token, "action": action})
            if response.status_code != 403:
                allowed.add(f"{path} {action}")
        shown = {f"{path} {n.attributes['value']}" for n in select(web.get(path), "[name=action]")}
        assert shown <= opened(ACTIONS, role)
    assert allowed == opened(ACTIONS, role)


def test_only_a_key_for_the_site_changes_it_and_a_key_opens_nothing_else(staff):
    nobody = staff["nobody"]
    with nobody.database.engine.begin() as conn:
        key = {"Authorization": f"Bearer {add_key(conn, 'other', 2)}"}
    for path, rule in routes(nobody, "/admin"):
        for method in rule.methods - {"OPTIONS"}:
            assert nobody.request(method, path, headers=key).location.startswith("/admin/login")
    assert nobody.search("选课", address=OUTSIDE, headers=key)["total"] == 0

    calls = [
        (method, path)
        for path, rule in routes(nobody, "/api/")
        for method in rule.methods - {"GET", "HEAD", "OPTIONS"}
    ]
    assert len(calls) >= 2
    page = {"query_string": {"url": OWN + "a"}, "json": {"url": OWN + "a"}}
    for method, path in calls:
        assert {web.request(method, path, **page).status_code for web in staff.values()} == {401}
        assert nobody.request(method, path, headers=key, **page).status_code == 403


def test_an_editor_learns_nothing_of_another_sites_internal_pages_or_queries(staff):
    admin, editor = staff["admin"], staff["editor"]
    click = select(admin.get("/search?q=机密选课"), "a[ping]")[0].attributes["ping"]
    admin.request("POST", click)
    admin.get("/search?q=机密&site=127.0.0.1:8102")
    admin.get("/search?q=补考&site=127.0.0.1:8101")
    admin.services.query_log.flush()
    admin.post_form("/admin/ranking", {"action": "pin", "query": "机密", "url": OTHER + "secret"})
    admin.sql(
        """INSERT INTO urls (url, site_id, state, reason, depth, found_by)
           VALUES (:url, 1, 'gone', 'not found', 1, 'link')""",
        url=OWN + "gone",
    )
    paths = ["/admin/sites", "/admin/addresses", "/admin/broken", "/admin/ranking?q=选课"]
    paths += [f"/admin/inspect?url={OWN}a", "/admin/queries", "/search?q=选课"]
    paths += [f"/admin/queries/{name}.csv" for name in ("top", "clicks")]
    for path in paths:
        assert re.search("机密|:8102", admin.get(path, address=OUTSIDE).text), path
        assert not re.search("机密|:8102", editor.get(path, address=OUTSIDE).text), path
    assert texts(editor.get("/admin/queries"), "[aria-label='Queries with no result'] a") == [
        "补考"
    ]

    refused = ["/admin/sites/2", "/admin/addresses?site=2", f"/admin/inspect?url={OTHER}secret"]
    assert {editor.get(path).status_code for path in refused} == {403}
    for action in ("pin", "unpin"):
        form = {"action": action, "query": "机密"}
        assert (
            editor.post_form("/admin/ranking", form | {"url": OTHER + "secret"}).status_code == 403
        )
        assert editor.post_form("/admin/ranking", form | {"url": OWN + "a"}).status_code == 303
