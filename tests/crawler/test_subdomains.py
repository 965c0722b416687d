"""A university's departments on subdomains, from the crawl to the search page."""

from tests.crawler.sites import Answer, page
from tests.webapp.support import OUTSIDE, Web, select, texts


def test_each_subdomain_has_its_name_its_columns_and_its_count(world):
    def by_host(visit):
        host = visit.headers["Host"].partition(".")[0]
        return pages.get((host, visit.path), Answer(status=404))

    port = world.serve({"*": by_host}, address="127.0.0.1").port
    www, jwc, lib, hr = (f"{n}.college.localhost:{port}" for n in ("www", "jwc", "lib", "hr"))
    notices = [("/1.htm", "关于补考报名截止的说明"), ("/2.htm", "关于缓考申请手续的说明")]
    pages = {
        ("www", "/"): page("青梧学院", *(f"http://{host}/" for host in (jwc, lib, hr))),
        ("jwc", "/"): page("欢迎访问教务处", "/1.htm", "/list.htm"),
        ("jwc", "/list.htm"): page("通知公告-教务处", *notices, text=""),
        ("jwc", "/1.htm"): page("补考报名", text="本学期的补考现在开始报名。"),
        ("jwc", "/2.htm"): page("缓考申请", text="本学期的缓考须在考前申请。"),
        ("lib", "/"): page("Library", "/hours.htm"),
        ("lib", "/hours.htm"): page("开放时间", text="本学期每天八点开馆。"),
        ("hr", "/"): page("人事处", text="本学期的工资按月发放。"),
    }
    world.add(f"*.college.localhost:{port}", internal=False)
    world.add(lib, fixed_name="图书馆", internal=False)
    world.add(hr, internal=True)
    world.crawl()

    web = Web(world.database)
    try:
        found = web.get("/search?q=本学期", address=OUTSIDE)
        assert sorted(texts(found, ".found > .results .crumbs")) == [
            "图书馆 › Services",
            "教务处 › 通知公告",
            "教务处 › 通知公告",
        ]
        assert texts(found, ".menu:first-child a") == ["All sites", "教务处 2", "图书馆 1"]
        assert "人事处" not in web.get("/advanced", address=OUTSIDE).text
        assert {"人事处", "青梧学院"} <= set(texts(web.get("/advanced"), "option"))
        assert select(web.get(f"/search?q=青梧&site={www}"), ".result")
        embedded = web.get(
            f"/widget/results?q=本学期&site={jwc}", headers={"Origin": f"http://{jwc}"}
        )
        assert embedded.headers["Access-Control-Allow-Origin"] == f"http://{jwc}"
        assert embedded.json["html"].count("教务处</span> › 通知公告") == 2
    finally:
        web.services.close()
