import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.analysis.masking import count_personal_details, mask

ID, ID_WITH_X, OLD_ID = "440524198001010013", "11010519491231002X", "110105491231002"
MOBILES = [f"139{n}284756{n}" for n in range(6)]
ROSTER = "\n".join(
    f"学生{name}\n{number}" for name, number in zip("甲乙丙丁戊己", MOBILES, strict=True)
)


@pytest.mark.parametrize(
    "text",
    [
        *[f"110105{gap}19491231{gap}002X" for gap in ["", "\xa0", "\u3000", "-", "\xad", " \n\t"]],
        *[f"110105{gap}19491231{gap}002X" for gap in ".·/_"],
        "110105.1949.12.31.002X",
        "4405.2419.8001.0100.13",
        "1101051949\n1231002X",
        "1101 0519 4912 3100 2X",
        "11010519491231002×",
        "11010519491231002Ⅹ",
        "１１０１０５１９４９１２３１００２ｘ",
        f"17{ID_WITH_X}",
        f"17{ID}95",
        f"3\n{ID}\n88",
        "身份证 171101 0519 4912 3100 2X",
        OLD_ID,
        "110105 491231 002",
        f"3\n{OLD_ID}\n88",
        f"身份证号 3{OLD_ID}",
    ],
)
def test_an_id_number_is_masked_however_it_is_laid_out(text):
    masked = mask(f"张三{text}合格")
    assert masked.count("*") == (10 if "491231 002" in text or OLD_ID in text else 13)
    assert count_personal_details(text) == (1, 0)


@pytest.mark.parametrize(
    "text",
    [
        "订单 110105194912310021",
        "\n".join(f"2023-{month:02}-{day:02}" for month in range(1, 13) for day in range(1, 29)),
        "预算\n7\n120000\n350612\n100\n9",
        f"王老师 {MOBILES[0]}，李老师 {MOBILES[1]}",
        f"招生办 {MOBILES[0]}\n" * 9,
        "\n".join(f"值班电话：{number}" for number in MOBILES),
        f"学号\n{ROSTER}",
        f"学号\n{ROSTER}\n邮编 100084",
        "110105.19491231.0021",
        "110105.491231002",
        "\n".join(f"{number[:3]}.{number[3:]}" for number in MOBILES),
        "电话\n" + "\n".join(f"1000{number}" for number in MOBILES),
        f"{MOBILES[0]}、{MOBILES[1]}、{MOBILES[2]}、{MOBILES[3]}，Office mobile {MOBILES[4]}",
    ],
)
def test_other_numbers_stay(text):
    assert mask(text) == text


@pytest.mark.parametrize("label", ["咨询电话：", "联系人：王老师 ", "Office phone: +86 "])
def test_a_roster_is_masked_but_for_the_office_that_published_it(label):
    text = f"姓名\n学号\n联系电话\n{ROSTER}\n{label}13800138000"
    assert mask(text).count("139****") == len(MOBILES)
    assert mask(text).endswith("13800138000")
    assert count_personal_details(text) == (0, len(MOBILES))


@pytest.mark.parametrize(
    "entry",
    [
        "联系电话：{}{}{}",
        "7 {}-{}-{}",
        "+86{}{}{}",
        "0086{}{}{}",
        "甲 {}.{}.{}",
        ID + "{}{}{}",
        "学号 20210001\n{}{}{}",
        "学号\n号码\n{}{}{}",
        "甲19210001{}{}{}手机",
        "手机{}{}{}20210001",
        "甲，办公电话/手机：{}{}{}",
        "Li, Admissions Office mobile {}{}{}",
    ],
)
def test_a_roster_is_masked_however_its_entries_are_written(entry):
    text = "\n".join(entry.format(each[:3], each[3:7], each[7:]) for each in MOBILES)
    assert count_personal_details(text).mobile_numbers == len(MOBILES)
    assert "2847" not in mask(text)
    assert mask(f"{text}\n咨询电话：13800138000").endswith("13800138000")


def test_no_format_character_hides_an_id_number():
    for character in map(chr, range(sys.maxunicode + 1)):
        if unicodedata.category(character) == "Cf":
            assert mask(ID[:6] + character + ID[6:]).count("*") == 13


@given(st.lists(st.sampled_from([ID, ID_WITH_X, OLD_ID, *MOBILES, *"\n -×1证"])).map("".join))
def test_masking_changes_nothing_but_digits(text):
    masked = mask(text)
    assert all(
        new == old or (new == "*" and old.isdigit()) for new, old in zip(masked, text, strict=True)
    )
    assert ID not in masked
