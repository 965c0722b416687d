import re

from werkzeug.security import generate_password_hash

from indexer.store.database import Database
from indexer.store.migrate import upgrade
from indexer.store.sql import run
from tests.webapp.support import OUTSIDE, PASSWORD, Web, fields_of
from webapp.auth.accounts import check_password, first_password
from webapp.core.rate_limit import LOGIN


def test_a_form_needs_its_token(make_web):
    web = make_web()
    assert web.request("POST", "/admin/login", data={"password": PASSWORD}).status_code == 400
    web.sign_in()
    forged = web.request("POST", "/admin/settings", data={"action": "save", "web.name": "x"})
    assert forged.status_code == 400
    assert web.sql("SELECT name FROM settings WHERE name = 'web.name'") == []


def test_guessing_is_throttled_across_workers(make_web):
    web = make_web()
    other = Web(web.database)
    statuses = [(web, other)[n % 2].sign_in("guess").status_code for n in range(LOGIN.attempts)]
    other.services.close()
    assert statuses == [403] * LOGIN.attempts
    assert web.sign_in().status_code == 429
    web.sql("UPDATE throttles SET expires_at = now()")
    assert web.sign_in().status_code == 302


def test_signing_out_ends_a_copied_cookie_too(make_web):
    web = make_web()
    web.sign_in()
    cookie = web.client.get_cookie("zhusou_console", path="/admin").value
    token = re.search('name="csrf_token" value="(.*?)"', web.get("/admin").text)[1]
    web.request("POST", "/admin/logout", data={"csrf_token": token})
    web.client.set_cookie("zhusou_console", cookie, path="/admin")
    assert web.get("/admin").status_code == 302


def test_the_cookie_follows_the_proxy(make_web):
    web = make_web()
    headers = {"X-Forwarded-Prefix": "/so", "X-Forwarded-Proto": "https"}
    response = web.sign_in(path="/so/admin/login", headers=headers)
    assert response.location == "/so/admin"
    flags = set(response.headers["Set-Cookie"].split("; ")[1:])
    assert flags == {"Secure", "HttpOnly", "Path=/so/admin", "SameSite=Lax"}


def test_the_password_is_made_once_hashed_and_reset_from_the_terminal(
    make_web, monkeypatch, zhusou
):
    web = make_web()
    env = {"ZHUSOU_DATABASE_URL": web.database.url}
    assert "ZHUSOU_ADMIN_PASSWORD" in zhusou("password", env=env).stderr
    monkeypatch.delenv("ZHUSOU_ADMIN_PASSWORD")
    assert web.sign_in("").status_code == 403
    with web.database.engine.begin() as conn:
        first = first_password(conn)
        assert first_password(conn) is None
    assert first not in str(web.sql("SELECT * FROM accounts"))
    web.sign_in(first)
    assert web.get("/admin").status_code == 200

    second = zhusou("password", env=env, check=True).stdout.strip()
    assert web.get("/admin").status_code == 302
    assert web.sign_in(first).status_code == 403
    assert web.sign_in(second).status_code == 302


def test_an_ended_sign_in_leads_back_to_its_page_and_keeps_its_form(make_web):
    web = make_web()
    web.sign_in()
    form = web.open_form("/admin/settings", "web.name") | {"web.name": "校内", "action": "save"}
    web.sql("UPDATE sign_ins SET expires_at = now()")
    login = web.get("/admin?span=days").location
    ended = web.request("POST", "/admin/settings", data=form)
    assert ended.status_code == 403
    assert web.sign_in(path=login).location == "/admin?span=days"
    web.request("POST", "/admin/settings", data=fields_of(ended, "web.name"))
    assert web.sql("SELECT value FROM settings WHERE name = 'web.name'") == [("校内",)]
    assert web.sign_in(path="/admin/login?next=//example.org/admin/").location == "/admin"


def test_a_right_password_excuses_no_wrong_one(make_web):
    web = make_web()
    for _ in range(LOGIN.attempts - 1):
        web.sign_in("guess", name="nobody")
    assert [web.sign_in(typed).status_code for typed in (PASSWORD, "x", "y")] == [302, 403, 429]


def test_another_sites_cookie_in_gbk_breaks_no_page(web):
    client = web.app.test_client(use_cookies=False)
    cookies = "user=张三; zhusou_insider=x".encode("gbk").decode("latin-1")
    for path in ("/", "/admin/login", "/api/search?q=a"):
        environ = {"HTTP_COOKIE": cookies, "REMOTE_ADDR": OUTSIDE}
        assert client.get(path, environ_overrides=environ).status_code == 200


def test_the_password_of_the_first_release_becomes_the_first_admins(postgres):
    with Database(postgres.url(postgres.create())) as database, database.engine.begin() as conn:
        upgrade(conn, "0001")
        hashed = generate_password_hash(PASSWORD)
        run(conn, "INSERT INTO secrets VALUES ('password_hash', %(hashed)s)", hashed=hashed)
        upgrade(conn)
        assert check_password(conn, "", PASSWORD) == "admin"
        assert first_password(conn) is None
