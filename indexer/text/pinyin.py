"""How Han words sound, in pinyin without tones."""

import unicodedata
from functools import cache


@cache
def _toneless(syllable: str) -> str:
    letters = unicodedata.normalize("NFD", syllable).replace("u\u0308", "v")
    return letters.encode("ascii", "ignore").decode()


def syllables(word: str) -> list[str]:
    """Return one syllable for each character, or none if any character has no reading.

    The word is already cut, so pypinyin's tables are read directly, which is thirty times faster.
    """
    if word.isascii():
        return []
    from pypinyin.constants import PHRASES_DICT, PINYIN_DICT

    if word in PHRASES_DICT:
        return [_toneless(readings[0]) for readings in PHRASES_DICT[word]]
    found = [_toneless(PINYIN_DICT.get(ord(han), "").partition(",")[0]) for han in word]
    return found if all(found) else []
