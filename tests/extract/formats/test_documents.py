import io
import json
import zipfile
from datetime import date
from urllib.parse import quote

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.base.reasons import Reason
from indexer.extract.content.classifier import content_text, label_blocks
from indexer.extract.model.document import RECORD_TYPE, RawPage, Style
from indexer.extract.parse import parse
from tests.extract.formats.samples import saved

DOWNLOAD = "http://a.cn/download.jsp?id=3"
PHRASES = {
    **dict.fromkeys(["pdf", "doc", "docx", "wps"], "古籍阅览室照常开放"),
    **dict.fromkeys(["xls", "xlsx"], "国家励志奖学金"),
    **dict.fromkeys(["ppt", "pptx"], "离开前请关闭通风橱"),
    "txt": "清真窗口",
}


def sample(kind, name="sample"):
    return saved(f"{name}.{kind}")


def text_of(parsed):
    return content_text(parsed, label_blocks(parsed))


def record(**fields):
    return parse(RawPage("http://a.cn/a", json.dumps(fields).encode(), RECORD_TYPE))


@pytest.mark.parametrize("kind", PHRASES)
def test_each_format_is_read(kind):
    parsed = parse(RawPage(f"http://a.cn/a.{kind}", sample(kind), "application/octet-stream"))
    assert (parsed.file_type, parsed.problem, parsed.language) == (kind, None, "zh")
    assert PHRASES[kind] in text_of(parsed)


@pytest.mark.parametrize("kind", sorted(PHRASES.keys() - {"txt", "wps"}))
def test_bytes_outrank_headers(kind):
    assert parse(RawPage(DOWNLOAD, sample(kind), "text/html")).file_type == kind


def test_a_page_sent_in_place_of_a_document_is_a_page():
    body = RawPage("http://a.cn/a.doc", "<html><p>正文".encode(), "application/msword")
    assert (parse(body).file_type, text_of(parse(body))) == ("html", "正文")


def test_a_document_keeps_its_formats():
    heading, paragraph, *cells = parse(RawPage(DOWNLOAD, sample("docx"))).blocks
    assert heading.style == Style.H1
    assert [paragraph.text[a:b] for a, b in paragraph.bold] == ["照常开放"]
    assert [cell.text for cell in cells] == ["星期一", "上午八点"]


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_text_files_as_people_save_them(codec):
    content = "食堂供应通知\r\n\r\n清真窗口暑假照常营业。\r\n".encode(codec)
    assert text_of(parse(RawPage("http://a.cn/a.txt", content, "text/plain"))) == (
        "食堂供应通知\n\n清真窗口暑假照常营业。"
    )


@pytest.mark.parametrize(
    "disposition",
    [
        f"attachment; filename=a.pdf; filename*=UTF-8''{quote('招生简章.pdf')}",
        f"attachment;filename={quote('招生简章.pdf')}",
        'attachment; filename="招生简章.pdf"',
        'attachment; filename="招生简章.pdf"'.encode().decode("latin-1"),
        "attachment; filename=招生简章.pdf".encode("gbk").decode("latin-1"),
    ],
)
def test_a_download_takes_the_name_it_is_given(disposition):
    body = RawPage(DOWNLOAD, sample("pdf"), "application/octet-stream", disposition, anchor="下载")
    assert parse(body).title == "招生简章.pdf"


@pytest.mark.parametrize(
    ("url", "anchor", "title"),
    [
        (DOWNLOAD, "寒假安排", "寒假安排"),
        (f"http://a.cn/{quote('寒假安排.pdf')}", "附件1", "寒假安排.pdf"),
        ("http://a.cn/P020240501123456.pdf", "", "图书馆开放通知"),
    ],
)
def test_the_title_of_a_document_that_has_none(url, anchor, title):
    assert parse(RawPage(url, sample("pdf"), anchor=anchor)).title == title


def blank_pdf():
    pdf, saved = pypdfium2.PdfDocument.new(), io.BytesIO()
    pdf.new_page(100, 100)
    pdf.save(saved)
    return saved.getvalue()


def archive():
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as files:
        files.writestr("a.txt", "text")
    return saved.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "problem"),
    [
        ("a.pdf", blank_pdf, Reason.SCANNED),
        ("a.pdf", lambda: sample("pdf", "encrypted"), Reason.ENCRYPTED),
        ("a.docx", lambda: sample("docx", "encrypted"), Reason.ENCRYPTED),
        ("a.pdf", lambda: sample("pdf")[:900], Reason.BROKEN),
        ("a.pdf", bytes, Reason.BROKEN),
        ("a.doc", lambda: sample("doc")[:900], Reason.BROKEN),
        ("a.xlsx", lambda: sample("xlsx")[:900], Reason.BROKEN),
        ("a.zip", lambda: archive()[:40], Reason.BROKEN),
        ("a.exe", lambda: b"MZ" + b"\x01" * 99, Reason.UNSUPPORTED),
    ],
)
def test_an_unreadable_file_has_a_reason_and_a_title(name, make, problem):
    parsed = parse(RawPage(f"http://a.cn/{name}", make(), anchor="寒假安排"))
    assert (parsed.problem, parsed.title, parsed.blocks) == (problem, "寒假安排", [])


@given(
    st.sampled_from([b"", b"%PDF-1.4", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"]), st.binary(), st.text()
)
def test_nothing_raises(start, rest, header):
    parsed = parse(
        RawPage(DOWNLOAD, start + rest, header, f"attachment; filename*={header}", header)
    )
    assert parsed.title
    assert parsed.blocks or parsed.problem


@given(st.lists(st.text("ab 中。", min_size=1).filter(str.strip), min_size=1), st.integers(1, 3))
def test_a_record_comes_back_as_given(lines, newlines):
    text = ("\n" * newlines).join(lines).strip()
    assert text_of(record(title="题", text=text)) == text


def test_a_record_holds_only_storable_text():
    parsed = record(title="题\ud800", text="甲\0乙\udfff")
    assert (parsed.title, text_of(parsed)) == ("题", "甲乙")


def test_the_date_of_a_record():
    assert record(title="题", text="文", published="2024-05-01").published == date(2024, 5, 1)
    assert record(title="题", text="发布时间：2024年5月2日\n\n文").published == date(2024, 5, 2)
