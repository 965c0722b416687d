"""Accounts as they are managed, and the log of who changed what."""

import json

from indexer.admin.sites import add_site
from indexer.base.audit import Change, Source, audited
from indexer.store.settings import save_setting
from tests.webapp.support import ID_NUMBER, PASSWORD, Web, texts

SITE = "http://127.0.0.1:8101/"
LOG = "SELECT actor, source, action, details FROM audit_log ORDER BY id"


def test_accounts_from_the_terminal_and_what_it_logs(make_web, zhusou):
    web = make_web()
    with web.database.engine.begin() as conn:
        add_site(conn, SITE)

    def user(*arguments):
        env = {"ZHUSOU_DATABASE_URL": web.database.url, "SUDO_USER": "wang"}
        return zhusou("user", *arguments, env=env)

    password = user("add", "张老师", "--role", "editor", "--site", SITE).stdout.strip()
    assert json.loads(user("list", "--json").stdout) == [
        {"name": "张老师", "role": "editor", "sites": [SITE]}
    ]
    assert "every site" in user("add", "li", "--role", "admin", "--site", SITE).stderr
    assert web.sign_in(password, name=" 张老师 ").status_code == 302
    assert web.get("/admin/sites").status_code == 200
    assert user("remove", "张老师").returncode == 0
    assert web.get("/admin/sites").status_code == 302
    assert web.sql(LOG) == [
        ("wang", "terminal", "user", {"arguments": f"add 张老师 --role editor --site {SITE}"}),
        ("张老师", "console", "login", {}),
        ("wang", "terminal", "user", {"arguments": "remove 张老师"}),
    ]


def test_accounts_from_the_console_and_what_it_logs(make_web):
    web = make_web()
    web.sign_in()
    added = web.post_form("/admin/accounts", {"action": "save", "name": "Li", "role": "viewer"})
    [first] = texts(added, "#issued")
    other = Web(web.database)
    other.sign_in(first, name="li")
    change = {"action": "change", "new_password": PASSWORD, "repeated_password": PASSWORD}
    assert other.post_form("/admin/password", change | {"password": "guess"}).status_code == 400
    assert other.post_form("/admin/password", change | {"password": first}).status_code == 303
    assert other.get("/admin").status_code == 200
    web.post_form("/admin/accounts", {"action": "reset", "account": "li"})
    assert other.get("/admin").status_code == 302
    other.services.close()

    form = web.open_form("/admin/settings", "web.name") | {"action": "save"}
    for name in ("", "x" * 99, "校内"):  # unchanged, refused, saved
        web.post_form("/admin/settings", form | {"web.name": name})
    log = web.sql(LOG)
    assert [f"{actor} {action}" for actor, _, action, _ in log] == [
        "admin login",
        "admin accounts save",
        "li login",
        "li password change",
        "admin accounts reset",
        "admin settings save",
    ]
    assert log[-1][-1] == {"web.name": "校内"}
    assert first not in str(log)
    assert PASSWORD not in str(log)
    shown = web.get("/admin/audit?part=校内&source=console")
    assert texts(shown, "td .address") == ["Settings › Save"]


def test_adding_an_account_never_changes_one_of_that_name(make_web):
    web = make_web()
    web.sign_in()
    form = web.open_form("/admin/accounts", "is_new") | {"action": "save", "name": "li"}
    web.post_form("/admin/accounts", form | {"role": "viewer"})
    assert web.post_form("/admin/accounts", form | {"role": "admin"}).status_code == 400
    assert web.sql("SELECT role FROM accounts WHERE name = 'li'") == [("viewer",)]


def test_the_last_admin_stays(make_web):
    web = make_web()
    web.sign_in()
    for form in ({"action": "remove", "account": "admin"}, {"action": "save", "name": "admin"}):
        assert web.post_form("/admin/accounts", form | {"role": "viewer"}).status_code == 400
    assert web.sql("SELECT name, role FROM accounts") == [("admin", "admin")]


def test_an_entry_is_made_once_and_holds_no_secret(database):
    details = {"login": "http://me:s3cret@proxy.example:3128", "header": "X: y", "url": ID_NUMBER}
    with audited(Change("cms", Source.KEY, "push", details)):
        for name in ("甲", "乙"):
            with database.engine.begin() as conn:
                save_setting(conn, "web.name", name)
    with database.engine.connect() as conn:
        [logged] = conn.exec_driver_sql("SELECT details FROM audit_log").scalars()
    assert logged["login"] == "http://(hidden)@proxy.example:3128"
    assert logged["header"] == "(hidden)"
    assert ID_NUMBER not in logged["url"]
