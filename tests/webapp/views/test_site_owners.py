from indexer.admin.sites import add_site
from tests.webapp.support import OUTSIDE, texts
from webapp.core.rate_limit import SUBMIT


def submit(web, url, **options):
    return web.request("POST", "/submit", data={"url": url}, **options)


def test_a_known_site_is_queued_and_any_other_waits(make_web):
    web = make_web()
    with web.database.engine.begin() as conn:
        add_site(conn, "http://127.0.0.1:8101/", exclude=["/secret"])
    assert "queued" in texts(submit(web, "http://127.0.0.1:8101/new"), ".notice")[0]
    assert "waiting" in texts(submit(web, "http://127.0.0.1:8102/"), ".notice")[0]
    assert submit(web, "http://127.0.0.1:8101/secret").status_code == 403
    for bad in ("javascript:alert(1)", "", "http://127.0.0.1:8102/" + "a" * 3000):
        assert submit(web, bad).status_code == 400
    # An outsider does not learn that the internal site exists.
    assert "waiting" in submit(web, "http://127.0.0.1:8101/other", address=OUTSIDE).text
    assert web.sql("SELECT url FROM urls ORDER BY url") == [
        ("http://127.0.0.1:8101/",),
        ("http://127.0.0.1:8101/new",),
    ]
    assert web.sql("SELECT count(*) FROM submissions") == [(2,)]


def test_submitting_is_rate_limited(make_web):
    web = make_web()
    statuses = [
        submit(web, f"http://127.0.0.1:8102/{n}", headers={"X-Forwarded-For": f"10.0.0.{n}"})
        for n in range(SUBMIT.attempts + 1)
    ]
    assert [response.status_code for response in statuses] == [200] * SUBMIT.attempts + [429]
    assert int(statuses[-1].headers["Retry-After"]) > 0
    web.sql("UPDATE throttles SET expires_at = now()")
    assert submit(web, "http://127.0.0.1:8102/").status_code == 200
