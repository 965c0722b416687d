"""The console says what became of a site, a submission or an inspected URL."""

from indexer.admin.submissions import submit
from tests.corpus import import_records
from tests.webapp.support import texts

SITE = "http://localhost:9/"  # nothing is fetched, as no worker runs


def test_each_notice_tells_what_happened(console):
    def post(path, **form):
        response = console.post_form(path, form)
        page = console.get(response.location) if response.status_code == 303 else response
        return " ".join(texts(page, ".notice"))

    def inspect(url, query=""):
        return " ".join(texts(console.get(f"/admin/inspect?url={url}&q={query}"), ".notice"))

    with console.database.engine.begin() as conn:
        submit(conn, SITE + "draft/1")
    pages = [{"url": SITE + path, "text": f"蓝藻 {path}"} for path in ("", "news/", "old/1")]
    import_records(console.database, pages)

    said = post("/admin/sites", action="add", url=SITE, exclude="/draft/", fixed_name="内网")
    assert "is added" in said
    assert "starts internal" in said
    assert "is a site already" in post("/admin/sites", action="add", url=SITE)
    [(waiting,)] = console.sql("SELECT id FROM submissions")
    assert "may not be fetched: exclude /draft/" in post(
        "/admin/sites", action="accept", id=waiting
    )

    [(site_id,)] = console.sql("SELECT id FROM sites WHERE name = '内网'")
    path, stored = f"/admin/sites/{site_id}", "SELECT 1 FROM pages WHERE url LIKE '%%/old/1'"
    assert "erases: 1" in post(path, action="save", exclude="/old/")
    assert console.sql(stored)
    assert "saved" in post(path, action="save", exclude="/old/", confirmed=1)
    assert not console.sql(stored)

    assert inspect(SITE + "news").endswith(f"is indexed: {SITE}news/")
    assert inspect(SITE + "index.html").endswith(f"is indexed: {SITE}")
    assert "the public does not find it" in inspect(SITE + "news/", "蓝藻")
