"""Web archives as other crawlers write them, and as disks and downloads damage them."""

import gzip
from zipfile import ZipFile

import brotli
import pytest
import zstandard

from indexer.admin import importing
from indexer.admin.page_files.reader import read_pages
from indexer.admin.page_files.rows import BadRow, Page
from indexer.admin.sites import add_site

SITE = "http://127.0.0.1"


def capture(path, body=b"", day=1, kind="response", status=200, http="", warc=""):
    body = body.encode() if isinstance(body, str) else body
    head = f"HTTP/1.1 {status} X\r\nContent-Type: text/html; charset=utf-8\r\n{http}\r\n"
    block = head.encode() + body
    fields = (
        f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {SITE}{path}\r\n"
        f"WARC-Date: 2025-01-{day:02}T00:00:00Z\r\n{warc}Content-Length: {len(block)}\r\n\r\n"
    )
    return fields.encode() + block + b"\r\n\r\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "file").write_bytes(content)
        return list(read_pages([tmp_path / "file"]))

    return read


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("br", brotli.compress),
        ("zstd", zstandard.compress),
        ("x-gzip", gzip.compress),
        ("gzip", bytes),
    ],
)
def test_a_body_is_read_in_any_content_encoding(read, name, pack):
    packed = pack(b"<p>text</p>")
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    http = f"Content-Encoding: {name}\r\n"
    plain = capture("/a", packed, http=http)
    rows = read(plain + capture("/b", chunked, http=f"{http}Transfer-Encoding: Chunked\r\n"))
    assert [row.body.content for row in rows] == [b"<p>text</p>"] * 2


@pytest.mark.parametrize("batch_pages", [1, 100])
def test_the_newest_capture_wins(database, read, monkeypatch, batch_pages):
    monkeypatch.setattr(importing, "BATCH_PAGES", batch_pages)
    monkeypatch.setattr(importing, "index_batches", lambda _, batches, *__, **___: list(batches))
    monkeypatch.setattr(importing, "catch_up", lambda _: None)
    days = [("new", 1), ("new", 9), ("old", 5)]
    rows = read(b"".join(capture("/a", text, day) for text, day in days))
    tally = importing.import_pages(database, rows)
    assert [page.body.content for page in importing.stored_pages(database)] == [b"new"]
    assert len(tally.changed) + tally.unchanged + tally.superseded == 3


def test_a_wacz_is_imported_and_every_record_is_accounted_for(database, zhusou, tmp_path):
    digest = "WARC-Payload-Digest: sha1:{}\r\n".format
    records = [
        capture("/copy", day=3, kind="revisit", warc=digest("A")),
        capture("/a", "<p>原文", 1, warc=digest("A")),
        capture("/a", "<p>改过", 2, warc=digest("B")),
        capture("/a", day=3, kind="revisit", warc=digest("A")),
        capture("/lost", kind="revisit", warc=digest("C")),
        capture("/robots.txt", "User-agent: *"),
        capture("/missing", "没有", status=404),
        capture("/draft/1", "<p>草稿"),
    ]
    with ZipFile(tmp_path / "site.wacz", "w") as archive:
        archive.writestr("pages/pages.jsonl", "{}")
        archive.writestr("archive/data.warc.gz", b"".join(map(gzip.compress, records)))
    with database.engine.begin() as conn:
        add_site(conn, SITE, exclude=["/draft/"])
    said = zhusou("import", tmp_path / "site.wacz", check=True).stdout
    stored = {page.body.url: page.body.content for page in importing.stored_pages(database)}
    assert stored == dict.fromkeys([f"{SITE}/a", f"{SITE}/copy"], "<p>原文".encode())
    for part in ("2 pages", "2 older", "1 left out as excluded", "2 not pages", "1 revisit"):
        assert part in said


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"Content-Length", b"X", "it has no length"),
        (b"\ntext", b"\nlonger text", "its length is wrong"),
        (b"WARC/1.1", b"junk", "not a WARC record"),
    ],
)
def test_a_damaged_record_is_named(read, old, new, cause):
    good = capture("/a", "text")
    first, bad = read(good + good.replace(old, new) + good)
    assert first.body.content == b"text"
    assert bad.where.endswith("file, record 2")
    assert cause in bad.cause


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_cut_anywhere_in_a_record_is_reported(read, pack):
    good, last = pack(capture("/a", "text " * 1000)), pack(capture("/b", "text"))
    for length in range(2, len(last) - 4):
        first, *_, bad = read(good * 2 + last[:length])
        assert (type(first), type(bad)) == (Page, BadRow), length
        assert ", record " in bad.where
