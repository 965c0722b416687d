"""PDF and OFD."""

import pytest

from indexer.base.reasons import Reason
from indexer.extract.metadata.dates import published
from indexer.extract.model.document import TextBlock
from tests.extract.formats.samples import ofd_files, pdf, picture, read, text_object, texts, zipped

UNMAPPED_FONT = (
    "/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType2/BaseFont/X/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)>>>>]"
)


def test_ofd_text_is_joined_as_it_stands_on_the_page():
    first = [
        *(text_object(each, 20 + 5 * n, 30) for n, each in enumerate("关于做好")),
        text_object("年招生的通知", 50, 30, code='DeltaX="g 5 5"'),
        text_object("2025", 40, 30.3),  # drawn later, in another font
        text_object("草稿", 20, 40, 'Visible="false"'),
        text_object(r"Room\00201", 20, 50, 'CTM="0.5 0 0 0.5 0 0"'),
        text_object("各区教育局应当在六月底以前报送招生计", 20, 60),
        text_object("— 1 —", 90, 280),
    ]
    parsed = read(zipped(ofd_files("".join(first), text_object("划。", 20, 30))))
    assert (parsed.file_type, parsed.problem) == ("ofd", None)
    assert texts(parsed) == [
        "青禾市教育局文件\n关于做好2025年招生的通知\nRoom 1\n"
        "各区教育局应当在六月底以前报送招生计\n划。"
    ]


def test_a_scanned_ofd_page_waits_for_ocr():
    (scan,) = read(zipped(ofd_files('<ofd:ImageObject ResourceID="7"/>'))).pictures
    assert scan.load().size == (600, 400)


def test_a_scanned_pdf_page_is_known_by_its_picture():
    files = [picture("PDF"), picture("PDF") + b"\n% saved again", picture("PDF", shade=9)]
    scans = [read(file) for file in files]
    assert (scans[0].problem, scans[0].pictures[0].page) == (Reason.SCANNED, 1)
    first, again, other = (scan.pictures[0].digest for scan in scans)
    assert first == again != other


def test_a_font_with_no_text_map_gives_no_text_and_waits_for_ocr():
    codes = "".join(f"{code:04x}" for code in range(3000, 9000, 60))
    parsed = read(pdf(f"<{codes}>", font=UNMAPPED_FONT))
    assert (parsed.problem, parsed.blocks, len(parsed.pictures)) == (Reason.SCANNED, [], 1)
    assert not read(pdf("(Exam rules)")).pictures


@pytest.mark.parametrize(
    "own", ["<4D6963726F736F667420576F7264202D20B9D8D3DA2E646F63>", "  ", "摘要", "Exam rules 2019"]
)
def test_a_title_that_the_text_does_not_bear_out_gives_way_to_the_sites(own):
    file = pdf("(Exam rules 2025)", own)
    assert read(file, anchor="考场规则").title == "考场规则"
    assert read(file, "8C2D_5E6F.pdf").title == "Exam rules 2025"


def test_a_title_that_the_text_bears_out_stays():
    assert (
        read(pdf("(EXAM RULES, 2025)", "Exam rules 2025"), anchor="规则").title == "Exam rules 2025"
    )


@pytest.mark.parametrize(
    ("text", "is_published"),
    [
        ("申请材料的提交截止时间为\n2024年5月1日\n过期不再受理。", False),
        ("各学院请务必核对名单，并报送学生处，最迟不晚过\n2024年5月1日。", False),
        ("请各位同学按照学院通知的要求认真准备并且赶上\n2024年5月1日\n举行的答辩。", False),
        ("补考安排\n2024年5月1日\n前报名。", False),
        ("教务处\n2024年5月1日", True),
        ("青禾大学党委学生工作部 青禾大学研究生工作部（处）\n2024年5月1日\n抄送：各学院", True),
    ],
)
def test_a_date_that_wraps_onto_its_own_line_is_no_signature(text, is_published):
    assert bool(published("http://a.cn/a.pdf", [TextBlock(text)])) == is_published
