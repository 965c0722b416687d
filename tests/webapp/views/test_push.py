"""The push API: its keys and limits, and then a real server with a site to crawl."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote
from urllib.request import Request, urlopen

import pytest

from indexer.admin.pushing import PushStatus
from indexer.admin.sites import add_site
from indexer.admin.submissions import fetch_now
from indexer.admin.takedown import Target, take_down
from indexer.base.errors import ZhusouError
from indexer.store.sql import run, scalar
from tests.crawler.sites import Answer, Site, page
from tests.webapp.support import PASSWORD, Web, select, serving, texts, wait_for
from webapp.auth.accounts import set_password
from webapp.auth.keys import add_key
from webapp.views import push

NEWS, STAFF, OTHER = (f"http://127.0.0.1:{end}" for end in ("8101/", "8101/staff/", "8102/"))


def row(url, text="通知"):
    return {"url": url, "title": "标题", "text": text}


class Cms(Web):
    """Its key is bound to NEWS. Nothing crawls or indexes here."""

    def __init__(self, database):
        super().__init__(database)
        with database.engine.begin() as conn:
            self.key = add_key(conn, "cms", add_site(conn, NEWS, exclude=["/draft/"]).id)
            add_site(conn, STAFF)
            self.other_key = add_key(conn, "other", add_site(conn, OTHER).id)
            set_password(conn, "admin", PASSWORD)

    def call(self, method="POST", path="/api/pages", key=None, **options):
        return self.request(
            method, path, headers={"Authorization": f"Bearer {key or self.key}"}, **options
        )

    def is_stored(self, url):
        return bool(self.sql("SELECT id FROM raw_pages WHERE url = :url", url=url))


@pytest.fixture(scope="module")
def cms(make_database):
    with make_database() as database:
        cms = Cms(database)
        yield cms
        cms.services.close()


def statuses(response):
    return [result["status"] for result in response.json["results"]]


def test_only_a_key_for_the_site_changes_it(cms):
    url = NEWS + "guarded"
    assert statuses(cms.call(json=row(url))) == ["stored"]
    before = cms.sql("SELECT * FROM raw_pages, frontier ORDER BY 1, frontier.url_id")
    cms.sign_in()  # a browser's cookie is no key
    calls = [("POST", "", row(url, "篡改")), ("POST", "", {"url": url}), ("DELETE", url, None)]
    for method, target, body in calls:
        path = f"/api/pages?url={target}"
        for wrong in ({}, {"Authorization": "Bearer zs_x"}, {"Authorization": f"Basic {cms.key}"}):
            refused = cms.request(method, path, json=body, headers=wrong)
            assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert cms.call(method, path, cms.other_key, json=body).status_code == 403
    for outside in (STAFF + "a", NEWS + "x/../staff/a", "http://127.0.0.1:8101@127.0.0.1:8102/"):
        assert cms.call(json=row(outside)).status_code in (400, 403)
    assert cms.sql("SELECT * FROM raw_pages, frontier ORDER BY 1, frontier.url_id") == before


def test_the_answer_says_what_became_of_each_item(cms):
    cms.call(json=row(NEWS + "same"))
    with cms.database.engine.begin() as conn:
        take_down(conn, Target(NEWS + "banned", is_prefix=False))
    expected = [
        (row(NEWS + "new"), "stored"),
        (row(NEWS + "same"), "unchanged"),
        ({"url": NEWS + "fetch"}, "queued"),
        (NEWS + "bare", "queued"),
        (row(OTHER), "forbidden"),
        (row(NEWS + "banned"), "refused"),
        ({"url": NEWS + "banned"}, "refused"),
        (row(NEWS + "draft/1"), "refused"),
        ({"url": NEWS + "typo", "content": "正文"}, "invalid"),
        (row(NEWS + "nul\0", 5), "invalid"),
        ({"url": NEWS + "same", "html": " "}, "invalid"),
        ([], "invalid"),
        (None, "invalid"),
    ]
    answer = cms.call(json=[item for item, _ in expected])
    assert statuses(answer) == [status for _, status in expected]
    assert (answer.status_code, answer.json["failed"]) == (200, 9)
    assert [cms.is_stored(NEWS + end) for end in ("new", "banned")] == [True, False]
    [entry] = cms.sql("SELECT actor, source, action FROM audit_log ORDER BY id DESC LIMIT 1")
    assert entry == ("cms", "key", "POST /api/pages")

    lines = cms.call(data=f"\ufeff{NEWS}a\r\n\r\n{OTHER}b\r\n", content_type="text/plain")
    assert statuses(lines) == ["queued", "forbidden"]
    assert cms.call(json=row(NEWS + "banned")).status_code == 409
    removals = [cms.call("DELETE", f"/api/pages?url={NEWS}new") for _ in range(2)]
    assert [removal.status_code for removal in removals] == [200, 404]

    described = cms.get("/api/openapi.json").json["components"]["schemas"]["PushAnswer"]
    assert described["properties"].keys() == answer.json.keys()
    status = described["properties"]["results"]["items"]["properties"]["status"]
    assert status["enum"] == list(PushStatus)


def test_fetching_a_pushed_page_now_is_refused_as_it_would_change_nothing(cms):
    cms.call(json=row(NEWS + "kept"))
    with cms.database.engine.begin() as conn, pytest.raises(ZhusouError, match="CMS pushed"):
        fetch_now(conn, NEWS + "kept")


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not JSON"),
        (b"[" * 5000, 400, "not JSON"),
        ('{"title": "图书馆"}'.encode("gbk"), 400, "UTF-8"),
        (b'{"url": "ftp://a"}', 400, "http://"),
        (json.dumps([NEWS] * 1001).encode(), 413, "1,000"),
        (b" " * (push.MAX_BODY_BYTES + 1), 413, "16 MiB"),
    ],
    ids=["empty", "deep", "gbk", "ftp", "many", "large"],
)
def test_a_bad_body_is_told_its_cause(cms, body, status, cause):
    refused = cms.call(data=body, content_type="application/json")
    assert (refused.status_code, cause in refused.json["error"]) == (status, True)


def test_each_key_has_its_own_rate(cms):
    cms.call(json=[], key=cms.other_key)
    cms.sql("UPDATE throttles SET attempts = 600 WHERE action = 'push' AND visitor = 2")
    refused = cms.call(json=row(OTHER + "late"), key=cms.other_key)
    assert (refused.status_code, int(refused.headers["Retry-After"]) <= 61) == (429, True)
    assert not cms.is_stored(OTHER + "late")
    assert cms.call(json=[]).status_code == 200
    cms.sql("DELETE FROM throttles")


def test_keys_are_made_and_revoked_in_the_console_and_the_terminal(cms, zhusou):
    def key(*arguments):
        return zhusou("key", *arguments, env={"ZHUSOU_DATABASE_URL": cms.database.url})

    cms.sign_in()
    form = {"action": "add_key", "key": "门户", "key_site": "1"}
    [from_console] = texts(cms.post_form("/admin/accounts", form), "#issued-key")
    assert cms.post_form("/admin/accounts", form).status_code == 400
    from_terminal = key("add", "any site").stdout.split()[-1]
    assert cms.call(json=row(OTHER + "a"), key=from_console).status_code == 403
    assert statuses(cms.call(json=row(OTHER + "a"), key=from_terminal)) == ["stored"]
    assert f"门户: {NEWS}, last used" in key("list").stdout
    stored = str(cms.sql("SELECT * FROM api_keys, audit_log")) + cms.get("/admin/accounts").text
    assert not re.search(f"{from_console}|{from_terminal}", stored)

    assert key("remove", "门户").returncode == 0
    cms.post_form("/admin/accounts", {"action": "remove_key", "key": "any site"})
    for revoked in (from_console, from_terminal):
        assert cms.call(json=[], key=revoked).status_code == 401
    assert len(select(cms.get("/admin/accounts"), "#keys tbody tr")) == 2


class Live:
    """`zhusou serve` alone, with a key for every site."""

    def __init__(self, database, server):
        self.database, self.server = database, server
        with database.engine.begin() as conn:
            self.key = add_key(conn, "cms", None)

    def push(self, body):
        headers = {"Authorization": f"Bearer {self.key}"}
        with urlopen(Request(f"{self.server.url}/api/pages", json.dumps(body).encode(), headers)):
            pass

    def found(self, *words):
        """Those that one answer shows. Two answers may come from web workers that differ in age."""
        answer = json.loads(self.server.get(f"/api/search?q={quote(' OR '.join(words))}")[1])
        shown = " ".join(hit["title"] + hit["snippet"] for hit in answer["results"])
        return [word for word in words if word in shown]

    def ask(self, question, statement):
        with self.database.engine.begin() as conn:
            return question(conn, statement)


@pytest.fixture(scope="module")
def live(make_database, tmp_path_factory):
    log = tmp_path_factory.mktemp("push") / "log"
    with make_database() as database, serving(database, log) as server:
        yield Live(database, server)
    assert "Traceback" not in log.read_text()


def test_the_manuals_examples_work(live):
    manual = (Path(__file__).parents[3] / "docs/api.md").read_text("utf-8")
    programs = {"sh": ["sh", "-e"], "python": [sys.executable], "php": ["php"]}
    examples = re.findall(r"```(\w+)\n([^`]*ZHUSOU_KEY[^`]*)```", manual)
    assert [language for language, _ in examples] == list(programs)
    for language, code in examples:
        said = subprocess.check_output(
            programs[language],
            input=code.replace("http://127.0.0.1:8000", live.server.url).encode(),
            env=os.environ | {"ZHUSOU_KEY": live.key, "no_proxy": "127.0.0.1"},
        )
        assert b"stored" in said
    wait_for(lambda: live.found("选课通知", "讲座预告", "寒假放假") == ["选课通知", "讲座预告"])


def test_a_pushed_url_is_fetched_and_a_pushed_page_outlasts_crawls(live, zhusou):
    routes = {
        "/": page("首页", "/kept", "/missing"),
        "/kept": page("网页", text="网站上的海豚"),
        "/missing": Answer(status=404),
        "/trap": page("误判", text="其实是孔雀"),
    }
    site = Site(routes)
    try:
        with live.database.engine.begin() as conn:
            add_site(conn, site.url)
            run(
                conn,
                """INSERT INTO urls (url, site_id, state, reason, depth, found_by)
                   SELECT %(url)s, id, 'skipped', 'crawler trap', 1, 'link' FROM sites""",
                url=f"{site.url}/trap",
            )
        pages = [row(f"{site.url}/kept", "推送的熊猫"), row(f"{site.url}/missing", "推送的骆驼")]
        live.push([*pages, f"{site.url}/trap"])
        wait_for(lambda: live.found("孔雀"))
        wait_for(lambda: not live.ask(scalar, "SELECT count(*) FROM jobs WHERE kind = 'crawl'"))
        zhusou("crawl", "--recrawl", env={"ZHUSOU_DATABASE_URL": live.database.url}, check=True)
        assert live.found("熊猫", "骆驼", "海豚") == ["熊猫", "骆驼"]

        live.push({"url": f"{site.url}/kept"})

        def is_replaced():
            [word] = live.found("熊猫", "海豚")  # never both, and never neither
            return word == "海豚"

        wait_for(is_replaced)
    finally:
        site.stop()
