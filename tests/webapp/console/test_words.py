"""The console's pages on the vocabulary and on suggestions, and corrections on the search page."""

from indexer.admin.reports.retyped_queries import propose_synonyms
from tests.webapp.support import select, texts, wait_for

VOCABULARY, SUGGESTIONS = "/admin/words/vocabulary", "/admin/words/suggestions"


def searched(web, visitor, query, seconds_ago):
    web.sql(
        """INSERT INTO queries (query, visitor, insider, total, took_ms, at)
           VALUES (:query, :visitor, false, 1, 1, now() - make_interval(secs => :seconds))""",
        query=query,
        visitor=visitor,
        seconds=seconds_ago,
    )


def test_the_vocabulary_is_shown_and_switched_off(console):
    def rows(word):
        table = "[aria-label='The vocabulary that comes with Zhusou'] td:first-child"
        return texts(console.get(f"{VOCABULARY}?word={word}"), table)

    assert len(rows("")) == 50
    assert rows("薪水") == ["薪水, 薪资, 工钱"]
    assert console.search("找工作")["total"] == 1
    form = {"action": "switch", "name": "words.vocabulary", "value": "off"}
    assert console.post_form(VOCABULARY, form).status_code == 303
    wait_for(lambda: console.search("找工作")["total"] == 0)


def test_synonyms_are_proposed_from_what_visitors_retype_and_click(console):
    page_id = console.page_id("https://news.example.org/4.html")
    retyped = [("图书馆 招人", "图书馆 招聘")] * 2 + [("收书", "捐书")] + [("找工作", "招聘")] * 2
    for visitor, (first, second) in enumerate(retyped):
        searched(console, visitor, first, 60)
        searched(console, visitor, second, 50)
        console.sql(
            """INSERT INTO clicks (query, page_id, position, visitor)
               VALUES (:query, :page_id, 1, :visitor)""",
            query=second,
            page_id=page_id,
            visitor=visitor,
        )

    def proposed():
        lines = select(console.get(VOCABULARY), "[aria-label='Proposed synonyms'] [name=line]")
        return [line.attributes["value"] for line in lines]

    assert proposed() == ["招人 => 招聘"]
    with console.database.engine.connect() as conn:
        assert propose_synonyms(conn, site_ids=[-1]) == []
    form = {"action": "add", "line": "招人 => 招聘"}
    assert console.post_form(VOCABULARY, form).status_code == 303
    assert console.post_form(VOCABULARY, form).status_code == 400
    assert proposed() == []
    wait_for(lambda: console.search("招人")["total"] == 1)


def test_popular_queries_are_allowed_and_blocked(console):
    for visitor in range(3):
        searched(console, visitor, "图书馆 讲座", 1)
        searched(console, visitor, "安排 招聘", 1)

    def verdicts():
        cells = texts(console.get(SUGGESTIONS), "[aria-label='Popular queries'] td")
        return dict(zip(cells[0::4], cells[2::4], strict=True))

    assert verdicts() == {"图书馆 讲座": "Yes", "安排 招聘": "No"}
    form = {"action": "save", "allow": "安排 招聘", "block": "图书馆 讲座"}
    assert console.post_form(SUGGESTIONS, form).status_code == 303
    wait_for(lambda: verdicts() == {"图书馆 讲座": "Blocked", "安排 招聘": "Yes"})
    assert console.get("/api/suggest?q=安").json["suggestions"][0] == "安排 招聘"
    assert texts(console.get("/"), "nav.common a") == ["安排 招聘"]


def test_a_clear_correction_is_shown_at_once(web):
    page = web.get("/search?q=zhaopin")
    assert texts(page, ".result h2")[0] == "图书馆公告第4号"
    assert "Showing results for 招聘" in texts(page, ".correction")[0]
    as_typed = web.get("/search" + select(page, ".correction a")[-1].attributes["href"])
    assert not select(as_typed, ".result")
    assert "Did you mean" in texts(as_typed, ".correction")[0]
    answer = web.search("zhaopin")
    assert (answer["total"], answer["results"], answer["correction"]) == (0, [], "招聘")
    assert not select(web.get("/search?q=zhaopin&site=lib.example.org"), ".correction")


def test_suggestions_follow_the_chosen_filter(web):
    assert web.get("/api/suggest?q=招聘&site=news.example.org").json["suggestions"][0] == "招聘"
    assert web.get("/api/suggest?q=招聘&site=lib.example.org").json["suggestions"] == []
