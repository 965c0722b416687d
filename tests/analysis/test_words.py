import itertools
import random

import jieba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.analysis.analyzer import analyse
from indexer.analysis.characters import code_points, text_of
from indexer.analysis.fields import Field
from indexer.analysis.folding import fold
from indexer.analysis.keys import GUARD_KEYS
from indexer.analysis.spelling_out import spell_out, spell_out_points
from indexer.analysis.token_table import TokenTable
from indexer.analysis.tokenizer import LATIN_WORD, Segmenter, latin_term
from indexer.analysis.user_lists import parse_dictionary, parse_stop_words, parse_synonyms


def words_of(text, bold=(), anchors=()):
    vocabulary = TokenTable(Segmenter())
    analysis = analyse([[(text, Field.BODY, bold, anchors)]], vocabulary)
    return [vocabulary.terms[number] for number in analysis.words.terms]


def test_the_cut_is_jiebas():
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    common = [word for word, count in tokenizer.FREQ.items() if count > 2000]
    chance = random.Random(1)
    for _ in range(300):
        text = "".join(chance.sample(common, 8))
        assert Segmenter().cut(text) == tokenizer.lcut(text)


@given(st.text(st.characters(codec=None)))
def test_folding_keeps_offsets_and_is_final(text):
    assert len(fold(text)) == len(text)
    assert fold(fold(text)) == fold(text)


@given(st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]), min_size=1))
def test_any_text_gets_ascending_positions_within_its_span(text):
    analysis = analyse([[(text, Field.BODY, (), ())]] * 2, TokenTable(Segmenter()))
    latin = analysis.latin.positions[~np.isin(analysis.latin.keys, GUARD_KEYS)]
    positions = sorted([*analysis.han.positions, *latin])
    assert len(analysis.characters.positions) == 2 * (len(text) + 1)
    assert len(set(positions)) == len(positions)
    half = len(positions) // 2
    assert [at + analysis.starts[1] for at in positions[:half]] == positions[half:]


def test_every_character_alone_can_be_indexed():
    text = " ".join(map(chr, [*range(1, 0x3100), *range(0xF900, 0x10000)]))
    assert all(word and " " not in word for word in words_of(text))


def test_bold_and_anchor_edges_hint_at_words():
    assert "服装" in words_of("化妆和服装")
    assert "和服" in words_of("和服装饰品", bold=[(0, 2)])
    assert words_of("研究生命题", anchors=[(3, 5)]) == ["研究生", "命题"]
    assert words_of("招生简章", bold=[(3, 4)]) == words_of("招生简章")


@pytest.mark.parametrize(
    ("parse", "lines"),
    [
        (parse_dictionary, ["蛛搜 30 nz", "云原生"]),
        (parse_stop_words, ["的", "the"]),
        (parse_synonyms, ["电脑,计算机", "单车，自行车"]),
    ],
)
def test_lists_read_the_same_as_people_save_them(parse, lines):
    assert len(parse("\n".join(lines))) == 2
    assert parse("\ufeff" + " \r\n\r\n".join(lines) + "\r\n") == parse("\n".join(lines))


@pytest.mark.parametrize(
    ("parse", "text"), [(parse_dictionary, "好\n\n词 x 3 y"), (parse_synonyms, "甲,乙\n\n孤单")]
)
def test_a_bad_row_is_named_by_its_line(parse, text):
    with pytest.raises(ValueError, match="line 3"):
        parse(text)


@given(st.text(st.sampled_from([*"abc1é._+# ,软", "\xad", "\u0301"]), max_size=40))
def test_pages_and_queries_have_the_same_latin_words(text):
    typed = [latin_term(word) for word in LATIN_WORD.findall(fold(text))]
    assert [word for word in words_of(text) if "软" not in word] == typed


@given(
    st.text(st.sampled_from([*"二年○0O1²₂₃①㎡ｶﾞかa ", "\u3099", "\u1112", "\u1161"]), max_size=12)
)
@settings(max_examples=300)
def test_pages_and_queries_are_spelt_out_alike(text):
    spelt = spell_out_points(code_points(text + "\0"))
    assert (text_of(spelt.points)[:-1] if spelt else text) == spell_out(text)


def test_positions_lead_back_to_the_characters_as_given():
    text = "①，㍿ ｶﾞ 80㎡ 完"
    characters = analyse([[(text, Field.BODY, (), ())]], TokenTable(Segmenter())).characters
    units = zip(text, characters.positions.tolist(), characters.is_in_unit, strict=False)
    assert [(one, at) for one, at, is_in_unit in units if is_in_unit] == [
        *[("①", 0), ("㍿", 1), ("ｶ", 5), ("ﾞ", 6), ("8", 6), ("0", 7), ("㎡", 7), ("完", 9)]
    ]


def test_bold_may_start_or_end_inside_what_is_spelt_out():
    text = "\u1112\u1161\u11ab㍿完"
    for span in itertools.combinations(range(len(text) + 1), 2):
        assert "完" in words_of(text, bold=[span])
