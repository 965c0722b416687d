"""Classes of characters, by Unicode's properties, written as the `regex` package reads them."""

import numpy as np
import regex

from indexer.base.arrays import Array

CODE_POINTS = 0x110000

_UNSPACED_SCRIPTS = (
    r"\p{Ideographic}\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Bopomofo}\p{Yi}"
    r"\p{Line_Break=Complex_Context}"
)
_ALPHABETIC = r"[[\p{L}\p{M}\p{Nl}]--\p{DI}]"

HAN = rf"[\p{{Unified_Ideograph}}\p{{Co}}[{_ALPHABETIC}&&[{_UNSPACED_SCRIPTS}]--\p{{Inherited}}]]"
"""What is matched as Han is, wherever its characters stand together: every script that has no
spaces between its words, and private-use characters."""
LETTER = rf"[a-z[{_ALPHABETIC}--{HAN}]]"
"""What the words of every other script are made of. Vowel signs are among them."""
ACCENT = (
    r"[[[\p{M}&&[\p{Inherited}\p{Hebrew}]]\p{Joining_Type=Join_Causing}]"
    r"--[[\p{scx=Hiragana}\p{scx=Arabic}]&&\p{NFC_QC=Maybe}]]"
)
"""Marks that people leave out when they type. Kana's voicing and the hamza make other letters."""

_EMPTY_PLANES = range(0x40000, 0xE0000)


def expression(source: str) -> regex.Pattern[str]:
    """Compile a regular expression that may hold these classes."""
    return regex.compile(source, regex.VERSION1)


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def text_of(points: Array) -> str:
    return str(points.data, "utf-32-le", "surrogatepass")


def members(character_class: str) -> str:
    every = np.r_[: _EMPTY_PLANES.start, _EMPTY_PLANES.stop : CODE_POINTS].astype(np.uint32)
    return "".join(expression(f"{character_class}+").findall(text_of(every)))
