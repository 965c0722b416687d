import pytest

from indexer.analysis.abbreviations import defined_in, made_from_titles
from indexer.analysis.tokenizer import Segmenter
from indexer.analysis.user_lists import DEFAULT_STOP_WORDS

SEGMENTER = Segmenter(stop_words=DEFAULT_STOP_WORDS)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("由党委研究生工作部（以下简称研工部）负责", ["研工部", "研究生工作部"]),
        ("《普通高等學校學生管理規定》(下稱「普管規」)", ["普管规", "普通高等学校学生管理规定"]),
        ("教师教学发展中心，简称教发中心，成立于", ["教发中心", "教学发展中心"]),
        ("请到学生工作处（学工处）办理", ["学工处", "学生工作处"]),
        ("参加的本科生科研训练（以下简称SRT）", ["srt", "本科生科研训练"]),
        ("see the Office of Student Life (OSL) today", ["osl", "office of student life"]),
        ("北京某某大学（以下简称学校）", []),
        ("《学籍管理办法》（以下简称《办法》）", []),
        ("张三（组长）、申请表下载（PDF）", []),
    ],
)
def test_definitions(text, expected):
    assert [part for one in defined_in(text, SEGMENTER) for part in one[:2]] == expected


def test_names_in_titles_are_shortened_but_never_to_a_word():
    titles = [
        "研究生招生咨询",
        "2026年研究生招生计划",
        "计算机学院",
        "大学生学习",
        "图书捐赠办法公布啦啦啦",
    ]
    made = {one.short: one.full for one in made_from_titles(titles, SEGMENTER)}
    assert (made["研招"], made["计院"]) == ("研究生招生", "计算机学院")
    assert not made.keys() & {"大学", "图捐"}
