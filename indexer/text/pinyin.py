"""How Han words sound, in pinyin without tones, from pypinyin's tables."""

import re
import unicodedata
from functools import cache

import orjson

from indexer.text.package_data import package_file

_PHRASE = re.compile(r'"([^"]+)":([^:]+\])')


def blurred(pinyin: str) -> str:
    """Make one of the sounds that many speakers do not tell apart: zh and z, ing and in."""
    return pinyin.replace("zh", "z").replace("ch", "c").replace("sh", "s").replace("ng", "n")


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
    try:
        return list(map(_usual_readings().__getitem__, text))
    except KeyError:
        return []


class Readings:
    """The readings that characters have in words: 重庆 is chong qing. Its table is large."""

    def __init__(self) -> None:
        # Each value stays JSON until it is needed: parsing them all takes four times as long.
        self._phrases = dict(
            _PHRASE.findall(package_file("pypinyin", "phrases_dict.json").decode())
        )

    def of_word(self, word: str) -> list[str]:
        if word in self._phrases:
            return [_toneless(readings[0]) for readings in orjson.loads(self._phrases[word])]
        return [] if word.isascii() else syllables(word)

    def of_text(self, text: str) -> list[str]:
        """Read uncut text, in which any two characters may be a word."""
        sounds = self.of_word(text)
        if text not in self._phrases:
            for at in range(len(sounds) - 1):
                if text[at : at + 2] in self._phrases:
                    sounds[at : at + 2] = self.of_word(text[at : at + 2])
        return sounds
