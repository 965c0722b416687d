"""Personal numbers and publishers' rules, from the stored page to all that a visitor is shown."""

from tests.corpus import import_records
from tests.webapp.support import ID_NUMBER, texts, wait_for

SITE = "https://www.example.org"
ROSTER = "".join(f"<tr><td>志愿者{n}<td>139 2847 560{n}" for n in range(6))


def robots(rules):
    return f'<meta name="robots" content="{rules}">'


PAGES = {
    "roster": f"<title>志愿者{ID_NUMBER}</title><table>{ROSTER}</table><p>咨询电话：13800138000",
    "quiet": robots("nosnippet") + "<title>甲</title><p>答辩安排在周五下午举行",
    "brief": robots("max-snippet:4") + "<title>乙</title><p>答辩委员会由五位教授组成",
    "partly": "<title>丙</title><p>答辩结果<span data-nosnippet>暂不公开</span>另行通知",
    "expired": robots("unavailable_after: 2020-01-01") + "<title>丁</title><p>答辩已结束",
}


def test_nothing_shows_more_than_it_may(make_web):
    web = make_web()
    import_records(
        web.database, [{"url": f"{SITE}/{name}", "html": html} for name, html in PAGES.items()]
    )

    def snapshots(name):
        return [
            web.get(f"/cache/{web.page_id(f'{SITE}/{name}')}{view}") for view in ("", "?text=1")
        ]

    wait_for(lambda: web.search("志愿者3")["results"])
    for shown in (web.get("/search?q=志愿者3"), *snapshots("roster")):
        assert "139 **** 5603" in shown.text
        assert "2847" not in shown.text
        assert ID_NUMBER not in shown.text
    assert all("13800138000" in each.text for each in snapshots("roster"))

    snippets = {hit["title"]: hit["snippet"] for hit in web.search("答辩")["results"]}
    assert snippets.keys() == {"甲", "乙", "丙"}
    assert (snippets["甲"], "教授" in snippets["乙"], "公开" in snippets["丙"]) == (
        "",
        False,
        False,
    )
    assert {
        each.status_code for name in ("quiet", "brief", "expired") for each in snapshots(name)
    } == {404}
    assert all("另行通知" in each.text and "公开" not in each.text for each in snapshots("partly"))

    web.sign_in()
    privacy = web.get("/admin/privacy")
    assert texts(privacy, "td[data-label]")[-2:] == ["1", "6"]
    assert ID_NUMBER not in privacy.text
