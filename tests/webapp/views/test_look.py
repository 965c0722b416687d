from io import BytesIO
from itertools import product

import pytest

from tests.webapp.support import MARKUP, OUTSIDE, select, texts, wait_for
from tests.webapp.views.conftest import LOGO
from webapp.core.logo import MAX_LOGO_BYTES
from webapp.ui.colours import DARK, LIGHT, WHITE, Colour, palette


def save(web, **changes):
    fields = web.open_form("/admin/look", "look.colour")
    typed = {name.replace("look_", "look."): value for name, value in changes.items()}
    return web.request("POST", "/admin/look", data=fields | typed | {"action": "save"})


def test_contrast_is_as_wcag_defines_it():
    assert Colour.of("#767676").contrast(WHITE) == pytest.approx(4.54, abs=0.005)


def test_any_colour_is_readable_in_both_schemes():
    for channels, scheme in product(product((0, 60, 118, 190, 255), repeat=3), (LIGHT, DARK)):
        shades = palette(Colour(*channels), scheme)
        pairs = [(shades["on-brand"], shades[name]) for name in ("brand", "brand-hover")]
        pairs += [(shades["accent"], each) for each in (shades["accent-soft"], *scheme[:2])]
        assert min(text.contrast(ground) for text, ground in pairs) >= 4.5, channels


def test_the_look_is_set_in_the_console(console):
    assert not select(console.get("/"), "img, .icp, .home-link")
    saved = save(
        console,
        look_colour="063",
        look_home="127.0.0.1:8101",
        look_footer=MARKUP,
        look_icp="云ICP备00000000号",
        look_icp_register="127.0.0.1:8101/icp",
        look_css="</style>.a { top: 0 }",
        look_explain="off",
        logo=(BytesIO(LOGO), "logo.svg"),
    )
    assert saved.status_code == 303
    page = console.get("/search?q=讲座")
    assert texts(page, ".footer p") == [MARKUP, "云ICP备00000000号"]
    assert select(page, ".home-link")[0].attributes["href"] == "http://127.0.0.1:8101/"
    assert select(page, ".result")
    assert not select(page, ".explanation")
    sheet = console.get(select(page, "link[href^='/look.css']")[0].attributes["href"])
    assert "--brand: #006633;" in sheet.text
    assert sheet.text.endswith("</style>.a { top: 0 }")
    assert "immutable" in sheet.headers["Cache-Control"]
    logo = console.get(select(page, "img.logo")[0].attributes["src"])
    assert (logo.data, logo.content_type) == (LOGO, "image/svg+xml")
    assert logo.headers["Content-Security-Policy"].startswith("sandbox;")

    for wrong in (
        {"look_colour": "red; top: 0"},
        {"look_home": "javascript:alert(1)"},
        {"logo": (BytesIO(b"<!doctype html><svg ></svg>"), "logo.svg")},
        {"logo": (BytesIO(LOGO + b" " * MAX_LOGO_BYTES), "logo.svg")},
    ):
        refused = save(console, look_footer="新页脚", **wrong)
        assert (refused.status_code, texts(refused, "[name='look.footer']")) == (400, ["新页脚"])
    assert texts(console.get("/"), ".footer p")[0] == MARKUP
    assert console.get("/logo").data == LOGO

    save(console, remove_logo="1")
    wait_for(lambda: console.get("/logo").status_code == 404)


def test_visitors_see_no_link_to_the_console(web, make_web):
    for page in (web.get("/search?q=图书馆"), web.get("/help"), make_web().get("/")):
        assert "/admin" not in page.text


def test_embedded_results_follow_the_apis_rule_for_origins(make_web):
    web = make_web(corpus=True, settings={"web.origins": "* http://127.0.0.1:8101"})

    def asked_from(origin, **options):
        return web.get("/widget/results?q=薪酬", headers={"Origin": origin}, **options)

    listed, other = asked_from("http://127.0.0.1:8101"), asked_from("http://127.0.0.1:8102")
    assert "按月发放" in listed.json["html"]
    assert other.headers["Access-Control-Allow-Origin"] == "http://127.0.0.1:8102"
    for answer in (other, asked_from("http://127.0.0.1:8101", address=OUTSIDE)):
        assert "按月发放" not in answer.json["html"]
    assert "page" in web.get("/widget/results?q=a&page=x").json["error"]
