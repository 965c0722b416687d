import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.extract.formats.sheets.cells import shown_number
from tests.extract.formats.samples import read, saved, texts, unzipped, zipped

# The samples hold 45761.5 in each format, beside that format's number or code.
SHOWN = {
    "14": "2025/4/14",
    "22": "2025/4/14 12:00",
    "31": "2025年4月14日",
    "33": "12时00分00秒",
    "55": "下午12时00分",
    "57": "2025年4月",
    "58": "4月14日",
    'yyyy"年"m"月"d"日"': "2025年4月14日",
    '[DBNum1][$-804]yyyy"年"m"月"d"日";@': "二〇二五年四月十四日",
    "[$-804]aaaa;@": "星期一",
    "#,##0.00": "45,761.50",
    "000000": "045762",
}


@pytest.mark.parametrize("name", ["dates.xls", "dates.xlsx"])
def test_cells_are_read_as_shown(name):
    parsed = read(saved(name))
    cells = texts(parsed)
    assert {cells[n - 1]: cells[n] for n in parsed.row_continuations}.items() >= SHOWN.items()
    assert {"校历", "教务处编制"} <= set(cells)


def test_a_sum_is_read_in_the_numerals_that_its_format_asks_for():
    assert shown_number(45761.5, '[DBNum2][$-804]General"元"') == "肆万伍仟柒佰陆拾壹.伍元"
    assert shown_number(105.0, "[DBNum1]General") == "一百零五"


def test_text_boxes_and_comments_are_read():
    assert {"文本框里的话", "批注"} <= set(texts(read(saved("dates.xlsx"))))
    assert "批注" in texts(read(saved("comment.xls")))


def test_cells_far_apart_are_read():
    assert texts(read(saved("far.xlsx"))) == ["表", "起点", "终点"]


@pytest.mark.parametrize(
    ("part", "old", "new", "shown"),
    [
        ("worksheets/sheet1", b'<row r="1"', b'<row hidden="1" r="1"', ["表", "终点"]),
        (
            "worksheets/sheet1",
            b"<sheetData",
            b'<col min="8" max="9" hidden="1"/><sheetData',
            ["表", "起点"],
        ),
        ("workbook", b"<sheet ", b'<sheet state="hidden" ', []),
    ],
)
def test_what_excel_hides_is_left_out(part, old, new, shown):
    files = unzipped(saved("far.xlsx"))
    files[f"xl/{part}.xml"] = files[f"xl/{part}.xml"].replace(old, new)
    assert texts(read(zipped(files))) == shown


def test_an_xls_that_is_really_xml():
    xml = """<?xml version="1.0"?><Workbook xmlns="s" xmlns:ss="s"><Worksheet ss:Name="Sheet1">
    <Table><Row><Cell><Data>张三</Data></Cell><Cell><Data>88</Data></Cell></Row></Table>
    </Worksheet></Workbook>"""
    parsed = read(xml.encode(), "a.xls")
    assert (parsed.file_type, texts(parsed)) == ("xls", ["张三", "88"])


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (13900001111.0, "General", "13900001111"),
        (0.1 + 0.2, "", "0.3"),
        (2.675, "0.00_ ", "2.68"),
        (-5.0, '0"元";[Red](0)', "(5)"),
        (-5.0, '"¥"#,##0.00', "-¥5.00"),
        (0.125, "0.0%", "12.5%"),
        (1.5, "[h]:mm", "36:00"),
        (1234.0, "0.00E+00", "1234"),
        (-1.0, "yyyy/m/d", "-1"),
    ],
)
def test_number_formats(value, code, shown):
    assert shown_number(value, code) == shown


@given(st.floats(), st.text('ymdhsaA/P0#?,.;%"\\_[]$-@年'), st.booleans())
def test_no_format_raises(value, code, from_1904):
    assert isinstance(shown_number(value, code, from_1904), str)
