"""How Han words sound, in pinyin without tones, from pypinyin's tables."""

import re
import unicodedata
from functools import cache

import orjson

from indexer.analysis.package_data import package_file

_HAN_RUN = re.compile("[一-鿿]+")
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


@cache
def _phrases() -> dict[str, str]:
    """Each value stays JSON until it is needed: parsing them all takes four times as long."""
    return dict(_PHRASE.findall(package_file("pypinyin", "phrases_dict.json").decode()))


def word_syllables(word: str) -> list[str]:
    """Return the readings that characters have in a word: 重庆 is chong qing."""
    if phrase := _phrases().get(word):
        return [_toneless(readings[0]) for readings in orjson.loads(phrase)]
    return [] if word.isascii() else syllables(word)


def text_syllables(text: str) -> list[str]:
    """Read uncut text, in which any two characters may be a word."""
    sounds, phrases = word_syllables(text), _phrases()
    if text not in phrases:
        for at in range(len(sounds) - 1):
            if text[at : at + 2] in phrases:
                sounds[at : at + 2] = word_syllables(text[at : at + 2])
    return sounds


def sounds_of(folded: str) -> list[str | None]:
    """Return each character's part in the pinyin of a text: a letter is its own, and anything
    else but Han has none."""
    sounds: list[str | None] = [one if "a" <= one <= "z" else None for one in folded]
    for run in _HAN_RUN.finditer(folded):
        if own := text_syllables(run[0]):
            sounds[run.start() : run.end()] = own
    return sounds


@cache
def _all_syllables() -> frozenset[str]:
    return frozenset(_usual_readings().values())


def is_syllable(letters: str) -> bool:
    return len(letters) > 1 and letters in _all_syllables()
