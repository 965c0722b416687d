"""Sitemaps and feeds as sites really write them."""

import pytest

from crawler.responses.sitemaps import may_be_listing, read_listing

SITE = "http://a.example"


def entries(content, kind="page"):
    content = content.encode() if isinstance(content, str) else content
    assert may_be_listing(content, kind)
    listing = read_listing(f"{SITE}/feeds/all.xml", content, kind)
    return [(entry.url.removeprefix(SITE), entry.title) for entry in listing.entries]


def rss(*items, head=""):
    return (
        f"{head}<rss><channel>{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"
    )


def test_a_bare_ampersand_or_an_html_entity_spoils_no_url():
    content = rss(
        "<title>甲&nbsp;乙 & 丙&hellip;</title><link>/1?a=1&copy=2&b;c</link>",
        "<title><![CDATA[A&B &amp;]]></title><link><![CDATA[/2?a=1&b=2]]></link>",
        "<title>\x0b丁</title><link>/3?a=1&amp;b=2&#38;c=3</link>",
    )
    first, second, third = entries(content)
    assert first == ("/1?a=1&copy=2&b;c", "甲 乙 & 丙…")
    assert second == ("/2?a=1&b=2", "A&B &amp;")
    assert third[0] == "/3?a=1&b=2&c=3"


@pytest.mark.parametrize(
    ("label", "codec"),
    [("gb2312", "gbk"), ("UTF-16", "utf-16"), ("UTF-16", "utf-8"), ("utf-8", "utf-8-sig")],
)
def test_a_feed_is_decoded_as_a_page_is(label, codec):
    head = f'<?xml version="1.0" encoding="{label}"?>\n<!-- by <b>CMS</b> -->'
    content = rss("<title>朱镕基</title><link>/1</link>", "<link>/2</link>", head=head)
    assert entries(content.encode(codec)) == [("/1", "朱镕基"), ("/2", "")]


@pytest.mark.parametrize("prose", ["a < b", "x<y", "甲<br>乙", "<p>甲<p>乙</div>", "<img src='a>"])
def test_stray_markup_in_an_entry_loses_no_entry(prose):
    items = [
        f"<title>{prose}</title><description>{prose}</description><link>/{n}</link>" for n in "123"
    ]
    assert [url for url, _ in entries(rss(*items))] == ["/1", "/2", "/3"]


def test_a_text_sitemap_may_be_utf_16():
    content = f"{SITE}/1\r\n{SITE}/2\r\n".encode("utf-16")
    assert entries(content, "sitemap") == [("/1", ""), ("/2", "")]


def test_links_are_relative_to_xml_base():
    content = (
        '<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/news/">'
        '<entry><link href="1.html"/></entry>'
        '<entry xml:base="2026/"><link href="2.html"/></entry></feed>'
    )
    assert entries(content) == [("/news/1.html", ""), ("/news/2026/2.html", "")]


def test_a_permalink_guid_stands_in_for_a_missing_link():
    content = rss(
        f"<guid>{SITE}/1</guid>",
        f'<guid isPermaLink="false">{SITE}/no</guid>',
        "<guid>12345</guid>",
        f"<guid>{SITE}/?p=2</guid><link>/2</link><image><url>/2.png</url></image>",
    )
    assert entries(content) == [("/1", ""), ("/2", "")]


def test_no_entity_of_a_files_own_is_expanded():
    content = '<!DOCTYPE urlset SYSTEM "x.dtd"><urlset><url><loc>/&e;</loc></url></urlset>'
    assert entries(content) == [("/&e;", "")]
