import base64
import quopri

import pytest

from tests.extract.formats.samples import picture, read, saved, texts, unzipped, zipped

OUTSIDE_THE_FLOW = {"监考教师核验身份", "巡考人员签字", "青禾大学教务处文件", "缓考另行规定"}


@pytest.mark.parametrize(
    ("name", "file_type"), [("rules.doc", "doc"), ("rules.docx", "docx"), ("rules.xml", "doc")]
)
def test_text_boxes_headers_and_notes_are_read_once(name, file_type):
    parsed = read(saved(name), "a.doc")
    assert (parsed.file_type, parsed.problem) == (file_type, None)
    assert sorted(filter(OUTSIDE_THE_FLOW.__contains__, texts(parsed))) == sorted(OUTSIDE_THE_FLOW)
    assert [texts(parsed)[block] for block in parsed.row_continuations] == ["高等数学"]
    assert "PAGE" not in "".join(texts(parsed))


@pytest.mark.parametrize("name", ["rules.doc", "rules.docx"])
def test_automatic_numbers_are_written_as_shown(name):
    numbered = {
        "第十一条 考生凭证入场。",
        "（二） 准考证。",
        "第十二条 迟到不得入场。",
        "1. 交卷",
        "甲、 离场",
    }
    assert numbered <= set(texts(read(saved(name))))


def test_word_2003_xml_spells_out_its_numbers_and_keeps_hidden_text_to_itself():
    xml = """<?xml version="1.0"?><?mso-application progid="Word.Document"?>
    <w:wordDocument xmlns:w="w" xmlns:wx="wx"><w:body><w:p>
    <w:pPr><w:listPr><wx:t wx:val="第一条"/></w:listPr></w:pPr><w:r><w:t>按时</w:t></w:r>
    <w:r><w:rPr><w:vanish/></w:rPr><w:t>草稿</w:t></w:r><w:r><w:t>注册</w:t></w:r>
    </w:p></w:body></w:wordDocument>"""
    assert texts(read(xml.encode(), "a.doc")) == ["第一条 按时注册"]


def test_a_doc_that_is_really_mht():
    page = quopri.encodestring(f'<meta charset="gb2312"><p>{"选课须知" * 9}</p>'.encode("gbk"))
    parsed = read(
        b'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="B"\r\n\r\n'
        b'--B\r\nContent-Type: text/html; charset="us-ascii"\r\n'
        b"Content-Transfer-Encoding: quoted-printable\r\n\r\n%b\r\n"
        b"--B\r\nContent-Type: image/png\r\nContent-Transfer-Encoding: base64\r\n\r\n%b\r\n--B--"
        % (page, base64.encodebytes(picture())),
        "a.doc",
    )
    assert (parsed.file_type, texts(parsed), len(parsed.pictures)) == ("doc", ["选课须知" * 9], 1)


@pytest.mark.parametrize(("caption", "count"), [("", 1), ("图中是新落成的实验楼。" * 5, 0)])
def test_the_picture_of_a_slide_that_has_nothing_else_waits_for_ocr(caption, count):
    files = unzipped(saved("sample.pptx"))
    files["ppt/slides/slide1.xml"] = files["ppt/slides/slide1.xml"].replace(
        "通风橱".encode(), "通风橱".encode() * 99
    )
    files["ppt/slides/slide9.xml"] = f'<sld xmlns:a="a"><a:t>{caption}</a:t></sld>'
    files["ppt/slides/_rels/slide9.xml.rels"] = '<r><r Id="1" Target="../media/image9.png"/></r>'
    files["ppt/media/image9.png"] = picture()
    assert len(read(zipped(files)).pictures) == count
