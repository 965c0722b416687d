from tests.corpus import import_records
from tests.webapp.support import texts

NEWS = "https://www.example.org/column/"


def test_a_takedown_erases_no_more_than_it_has_shown(console):
    records = [{"url": NEWS + name, "text": f"栏目 {name}"} for name in ("", "1", "2")]
    import_records(console.database, records)

    def take_down(url, **more):
        page = console.post_form("/admin/privacy", {"action": "take_down", "url": url, **more})
        [(left,)] = console.sql(f"SELECT count(*) FROM pages WHERE starts_with(url, '{NEWS}')")
        return texts(page, ".notice.good"), " ".join(texts(page, ".notice.warn")), left

    done, warning, left = take_down(NEWS)
    assert (done, left) == (["1 page was taken down."], 2)
    assert "remain in its folder: 2" in warning
    done, warning, left = take_down(NEWS + "*")
    assert (done, "erases: 2" in warning, left) == ([], True, 2)
    assert take_down(NEWS + "*", confirmed=1)[2] == 2
    assert take_down(NEWS + "*", confirmed=2) == (["2 pages were taken down."], "", 0)
    done, warning, _ = take_down("https://www.example.org/typo")
    assert (done, warning[:22]) == ([], "No stored page matched")
