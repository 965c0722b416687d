"""A site's login, headers and proxy in the console."""

from indexer.admin.importing import import_pages
from indexer.admin.page_files.jsonl import page_of_record
from indexer.ledger.sites.credentials import Credentials, load_credentials
from tests.webapp.support import texts

URL = "http://127.0.0.1/"
SECRETS = {
    "user": "sesame-user",
    "password": "sesame-password",
    "headers": "X-Token: sesame-token",
    "proxy": "http://me:sesame@127.0.0.1:8",
}


def test_secrets_are_saved_and_kept_but_never_shown(make_web):
    web = make_web()
    import_pages(web.database, [page_of_record({"url": f"{URL}draft/1", "text": "草稿"})])
    web.sign_in()
    web.post_form("/admin/sites", {"action": "add", "url": URL, "internal": "no"})
    path = f"/admin/sites/{web.sql('SELECT id FROM sites')[0][0]}"
    typed = web.open_form(path, "login") | SECRETS | {"action": "save", "login": f"{URL}login"}

    refused = [
        web.post_form(path, typed | rule) for rule in ({"max_depth": "x"}, {"exclude": "/d"})
    ]
    assert [response.status_code for response in refused] == [400, 400]
    web.post_form(path, typed)
    saved = web.get(path)
    assert any("starts internal" in notice for notice in texts(saved, ".notice"))
    web.post_form(path, web.open_form(path, "login") | {"action": "save", "max_depth": "3"})

    with web.database.engine.connect() as conn:
        credentials = load_credentials(conn, int(path.rpartition("/")[2]))
    headers = {"X-Token": "sesame-token"}
    assert credentials == Credentials("sesame-user", "sesame-password", headers, SECRETS["proxy"])
    assert web.sql("SELECT internal, max_depth FROM sites") == [(True, 3)]
    shown = [response.text for response in (*refused, saved)]
    assert "sesame" not in str([shown, web.sql("SELECT * FROM audit_log")])
