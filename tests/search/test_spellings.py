"""Every spelling of the same text matches, and no other text does."""

import random
import unicodedata

import pytest

from indexer.search.types import BadQuery
from tests.corpus import Corpus

# A page's text, the queries that find it, and those that must not.
CASES = [
    (
        "依照第三十八条办理",
        ["第38条", "第 38 条", "38条", '"依照第38条"'],
        ["第3条", "第308条", "8条"],
    ),
    ("第五届运动会", ["第5届", "第05届", "5届运动会", "第5"], ["第15届", "第50届"]),
    ("第五十届", ["第50届"], ["第5", "第5届"]),
    ("八号楼", ["8号楼", "08号楼"], ["18号楼"]),
    ("8号楼", ["八号楼"], []),
    ("十八号楼", ["18号楼"], ["8号楼", "10号楼"]),
    ("第21期简报", ["第二十一期", "二十一期简报", '"第二十一期简报"'], ["第二十期", "第一期"]),
    ("3号线", ["三号线"], ["十三号线"]),
    ("学制两年", ["学制2年", "二年"], ["第2年"]),
    ("一般规定 统一号码 十分重要", ["一般"], ["1", "1般", "1号", "10分"]),
    ("1般", [], ["一般"]),
    ("二○二五年", ["二〇二五年", "二零二五年", "2025年", "2025"], ["2005", "25年"]),
    ("二〇二五年", ["二○二五年", "二O二五年", "二零二五年", "2025年"], []),
    ("2025年度", ["二〇二五年", "二零二五年"], ["二〇二六年"]),
    ("罚款三万元", ["30000元", "3万元", "30,000"], ["3元", "3000元"]),
    ("奖励1.5万元", ["15000元", "一万五千元"], ["50000元"]),
    ("人民币伍佰元", ["500元", "五百元"], ["100元"]),
    (
        "2026年05月01日",
        ["2026年5月1日", "5月1号", "2026-5-1", "20260501", "五月一日", '"2026年5月1日"'],
        ["2026年1月5日", "5月11日"],
    ),
    ("20260501", ["2026", "2026年5月1日", "2026/5/1", "2026年5月"], ["2026年5月2日", "0501"]),
    ("班车08:30发车", ["8:30", "8：30发车"], ["8:40", "18:30"]),
    ("2026.5.1", ["2026-05-01", "二〇二六年五月一日"], ["2026-05-10"]),
    ("二〇二六年十一月二十日", ["2026-11-20", "2026年11月20日"], ["1月20日", "11月2日"]),
    ("021-5550-7788", ["02155507788", "55507788", "(021)55507788"], ["02155507789"]),
    ("02155507799", ["55507799", "021-5550-7799", "021 5550 7799", "5550-7799"], ["5507799"]),
    ("0551-555 0123", ["05515550123", "5550123"], []),
    ("热线 400 555 0123", ["4005550123", "400-5550-123"], []),
    ("1,234,567.89元", ["1234567.89", "1,234,567.89", "1234567"], ["234567", "1234"]),
    ("7654321.5元", ["7,654,321.5"], []),
    ("H₂O C₁₂H₂₂ 80m³", ["H2O", "C12H22", "80m3", "80m³"], []),
    ("H2O 60m2", ["H₂O", "60㎡", "60m²"], []),
    ("10² ⑫2027", ["10", "12", "2027"], ["102", "122027"]),
    ("90㎡ ① Ⅲ类 25℃", ["90m2", "㎡", "①", "III类", "25℃"], []),
    ("⻘年 校⻓ 部⻔ ⻆色 ⻦类 ⼈⺠", ["青年", "校长", "部门", "角色", "鸟类", "人民"], []),
    ("全国英语四、六级考试", ["四六级", "四、六级", '"英语四六级"', '"四、六级"'], []),
    ("大、中、小学", ["大中小学", "中小学"], []),
    ("一、个人申请 张三、李四", ["个人"], ['"一个"', '"三李"']),
    ("ꆈꌠꁱꂷ", ["ꆈꌠ", "ꁱꂷ"], ["ꌠꆈ"]),
    ("เรียนภาษาไทยที่นี่ น้ำ", ["ภาษาไทย", "น้\u0e4d\u0e32"], ["ไทยภาษา"]),
    ("ﺋﯘﻳﻐﯘﺭ ﺗﯩﻠﻰ", ["ئۇيغۇر"], []),
    ("مُحَمَّد", ["محمد"], []),
    ("ｶﾞｲﾄﾞﾌﾞｯｸ", ["ガイド", "ブック"], ["カイト"]),
    (
        unicodedata.normalize("NFD", "がくせい 한국어"),
        ["がくせい", "한국어", "한국"],
        ["하", "かく"],
    ),
    ("한글", [unicodedata.normalize("NFD", "한글")], []),
    ("王\U000323b0明", ["王\U000323b0明", "\U000323b0"], ["王\U000323b1明"]),
    ("刘\ue863华 陈\U000f0123", ["刘\ue863华", "陈\U000f0123"], ["刘\ue864华", '"刘华"']),
    ("བོད་ཡིག", ["བོད", "བོད་ཡིག"], ["བུད", "བད"]),
    ("दिन ٢٠٢٩", ["दिन", "2029"], ["दान", "दन"]),
]


@pytest.fixture(scope="module")
def corpus(make_database):
    with make_database() as database:
        yield Corpus(database).add({f"p{n}": case[0] for n, case in enumerate(CASES)})


@pytest.mark.parametrize("number", range(len(CASES)), ids=[case[0] for case in CASES])
def test_a_text_is_found_by_its_spellings_alone(corpus, number):
    _, finding, missing = CASES[number]
    assert [query for query in finding + missing if f"p{number}" in corpus.found(query)] == finding


@pytest.mark.parametrize(("query", "first"), [("2025年", "2025年度"), ("8号楼", "8号楼")])
def test_the_spelling_as_typed_ranks_first(corpus, query, first):
    ranked = [CASES[int(name[1:])][0] for name in corpus.ranked(query)]
    assert ranked[0] == first
    assert len(ranked) > 1


def test_operands_match_across_spellings(corpus):
    assert corpus.found("第38条 OR 第5届") == {"p0", "p1"}
    assert not corpus.found("办理 -第38条")
    assert not corpus.found("intitle:第38条")


def in_han(number):
    """Write a number below 100,000 digit by digit, as a child is taught to."""
    text = ""
    for digit, power in zip(f"{number:05}", ["万", "千", "百", "十", ""], strict=True):
        if digit != "0":
            text += "零一二三四五六七八九"[int(digit)] + power
        elif text and not text.endswith("零"):
            text += "零"
    text = text.rstrip("零")
    return text[1:] if text.startswith("一十") else text


def test_a_number_finds_its_own_value_and_no_other(database):
    chance = random.Random(14)
    numbers = {*range(1, 22), 38, 138, 308, 380, 3008, 2025}
    numbers |= {int("".join(chance.choices("0001238", k=5))) or 1 for _ in range(60)}
    pages = {f"han{n}": f"见第{in_han(n)}条。共{in_han(n)}人" for n in numbers}
    corpus = Corpus(database).add(pages | {f"digits{n}": f"见第{n}条。共{n}人" for n in numbers})
    for n in numbers:
        for query in (f"第{n}条", f"第{in_han(n)}条", f"{n}人", f"第{n}"):
            assert corpus.found(query) == {f"han{n}", f"digits{n}"}, query


@pytest.mark.parametrize(
    "query",
    ["a OR site:x", "filetype:pdf OR a", "site:x OR filetype:pdf", "inurl:a OR inurl:b"],
)
def test_or_is_refused_where_it_cannot_be_obeyed(corpus, query):
    with pytest.raises(BadQuery, match="OR joins"):
        corpus.search(query)
    assert corpus.searcher.suggest(f"{query} 第", insider=False) == []


@pytest.mark.parametrize("query", ["九" * 444, "万" * 444, "1,000" * 400, "1.0版"], ids=len)
def test_what_is_no_number_finds_nothing(corpus, query):
    assert not corpus.found(query)


def test_operands_are_bounded(corpus):
    assert corpus.found("site:x OR site:school.example 八号楼") == corpus.found("八号楼")
    assert corpus.found(" OR ".join(["楼"] * 300)) == corpus.found("楼")
    with pytest.raises(BadQuery, match="32"):
        corpus.search(" OR ".join(map(chr, range(0x4E00, 0x4E21))))
