"""How Han words sound, in pinyin without tones. Words come cut, so pypinyin's tables suffice."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache

import orjson

from indexer.text.package_data import package_file


@cache
def _toneless(syllable: str) -> str:
    letters = unicodedata.normalize("NFD", syllable).replace("u\u0308", "v")
    return letters.encode("ascii", "ignore").decode()


@cache
def _usual_readings() -> dict[str, str]:
    readings = orjson.loads(package_file("pypinyin", "pinyin_dict.json"))
    return {chr(int(point)): _toneless(some.partition(",")[0]) for point, some in readings.items()}


def syllables(text: str) -> list[str]:
    """Return each character's usual reading, or nothing if any character has none."""
    readings = _usual_readings()
    found = [readings.get(character, "") for character in text]
    return found if all(found) else []


def syllables_of_words(words: Iterable[str]) -> Iterator[list[str]]:
    """The same, but with the readings that characters have in these words: 重庆 is chong qing."""
    phrases = orjson.loads(package_file("pypinyin", "phrases_dict.json"))
    for word in words:
        if word in phrases:
            yield [_toneless(readings[0]) for readings in phrases[word]]
        else:
            yield [] if word.isascii() else syllables(word)
