"""The nginx block of docs/deployment.md, at the root and under a path, before a real server."""

import json
import os
import re
import shutil
import socket
import subprocess
import threading
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from indexer.store.settings import load_settings, save_setting
from indexer.store.sql import run
from tests.corpus import import_records
from tests.webapp.support import PASSWORD, serving, serving_site, wait_for

MANUAL = Path(__file__).parents[3] / "docs" / "deployment.md"
CAMPUS, ELSEWHERE = "127.0.0.2", "127.0.0.3"
SETTINGS = {
    "web.proxies": "127.0.0.1",
    "privacy.networks": CAMPUS,
    "privacy.hosts": "search.example.edu",
    "privacy.internal_paths": "https://www.example.org/staff/",
}


def configuration(port, upstream):
    block = re.search("```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    block = block.replace("http://127.0.0.1:8000", upstream)
    under_a_path = block.replace("location / ", "location /find/ ").replace('""', "/find")
    folders = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    return f"""
        daemon off; user root; pid nginx.pid; events {{}}
        http {{
            access_log off; {" ".join(f"{name}_temp_path {name};" for name in folders)}
            server {{ listen 127.0.0.1:{port}; {block} {under_a_path} }}
        }}"""


@pytest.fixture(scope="module")
def front(make_database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nginx")
    with make_database() as database:
        with database.engine.begin() as conn:
            for name, typed in SETTINGS.items():
                save_setting(conn, name, typed)
        import_records(database, [{"url": "https://www.example.org/staff/1", "text": "薪酬办法"}])
        with (
            serving(database, folder / "log", ZHUSOU_ADMIN_PASSWORD=PASSWORD) as server,
            socket.create_server(("127.0.0.1", 0)) as listener,
        ):
            port = listener.getsockname()[1]
            listener.setblocking(False)
            (folder / "nginx.conf").write_text(configuration(port, server.url))
            program = shutil.which("nginx") or "/usr/sbin/nginx"
            with subprocess.Popen(
                [program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"],
                env=os.environ | {"NGINX": f"{listener.fileno()};"},  # it inherits the socket
                pass_fds=[listener.fileno()],
            ) as nginx:
                try:
                    yield SimpleNamespace(port=port, database=database)
                finally:
                    nginx.terminate()


@pytest.fixture
def page(front, browser):
    """Signed in, under the path."""
    with browser.new_context(
        base_url=f"http://127.0.0.1:{front.port}/find/", locale="en"
    ) as context:
        page = context.new_page()
        page.goto("admin")
        sign_in(page)
        yield page


def sign_in(page):
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()


def total(front, query, address, headers):
    with closing(HTTPConnection("127.0.0.1", front.port, 60, (address, 0))) as connection:
        connection.request("GET", f"/api/search?q={quote(query)}", headers=headers)
        return json.load(connection.getresponse())["total"]


def test_only_the_campus_sees_internal_pages(front):
    named = {"Host": "search.example.edu"}
    assert total(front, "薪酬", CAMPUS, named) == 1
    assert total(front, "薪酬", CAMPUS, {"Host": "rebound.example"}) == 0
    assert total(front, "薪酬", ELSEWHERE, named) == 0
    assert total(front, "薪酬", ELSEWHERE, {"Host": "localhost", "X-Forwarded-For": CAMPUS}) == 0


def test_a_site_built_by_script_is_added_from_the_console(front, page):
    pages = {"/": "<div id=app></div><script>app.innerText = '脚本写出的' + '迎新安排'</script>"}
    with serving_site(pages, threading.Event()) as site:
        page.get_by_role("link", name="Sites", exact=True).click()
        page.get_by_label("Start address").fill(site)
        page.get_by_text("Rules", exact=True).click()
        page.get_by_label("Render in a browser").check()
        page.get_by_role("button", name="Add and crawl").click()
        wait_for(lambda: page.request.get("api/search?q=迎新安排").json()["total"])


def test_an_ended_sign_in_on_a_live_page_leads_back_to_it(front, page):
    page.goto("admin?span=days")
    with front.database.engine.begin() as conn:
        run(conn, "UPDATE sign_ins SET expires_at = now()")
    sign_in(page)
    assert page.url.endswith("/find/admin?span=days")


def test_thirty_thousand_words_are_saved(front, page):
    words = [f"校园{chr(0x4E00 + n // 200)}{chr(0x5E00 + n % 200)}词" for n in range(30_000)]
    page.goto("admin/words")
    field = page.locator("[name='words.stop']")
    field.evaluate("(field, text) => { field.hidden = true; field.value = text }", "\n".join(words))
    page.get_by_role("button", name="Save").first.click()
    expect(page.get_by_role("status")).to_contain_text("Saved")
    with front.database.engine.connect() as conn:
        assert load_settings(conn)["words.stop"] == words
