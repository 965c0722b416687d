import pytest

from indexer.analysis.user_lists import parse_dictionary, parse_stop_words, parse_synonyms


@pytest.mark.parametrize("line", ["machine learning", "vitamin c", "深度 learning", "甲、乙"])
def test_two_words_are_refused_and_not_cut_to_one(line):
    with pytest.raises(ValueError, match="line 2"):
        parse_dictionary(f"蛛搜\n{line}")


def test_a_dictionary_may_have_comments_tags_and_a_spreadsheets_columns():
    typed = '# 校内用语\n蛛搜 nz # 产品\nC# 10 lang\n"一卡通",5,n\npython n\n,,\n'
    assert parse_dictionary(typed) == ["蛛搜", "C# 10", "一卡通 5", "python"]


def test_comments_are_neither_stop_words_nor_synonyms():
    assert parse_stop_words("# 虚词\n的 了 # 助词") == ["的", "了"]
    assert parse_synonyms("# 教务, 用语\n保研,推免,, # 口语") == ["保研, 推免"]
