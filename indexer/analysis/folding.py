"""Fold case, width, accents and script, one character for one, so that offsets never move.

What takes more or fewer characters when it is written plainly is left to `spelling_out`.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
import unicodedata2

from indexer.analysis.characters import (
    ACCENT,
    CODE_POINTS,
    code_points,
    expression,
    members,
    text_of,
)
from indexer.base.arrays import Array

SILENT = "\xad"
"""What every invisible character and loose accent folds to. It parts nothing."""
INVISIBLE = expression(r"\p{Default_Ignorable_Code_Point}")

# Each is a variant of its partner in some words only (乾燥, but 乾坤). Folding them would spoil
# the words in which they are right, so they stay, and are merely matched as their partners.
ALIKE = {"乾": "干", "著": "着", "覆": "复", "瞭": "了", "藉": "借", "徵": "征", "夥": "伙"}

# PDFs often give a radical in place of the character that looks the same. Unicode's normal forms
# undo that for the Kangxi radicals, but not for these.
_RADICALS = (
    "⺁厂 ⺄乙 ⺅亻 ⺇几 ⺉刂 ⺊卜 ⺌小 ⺎兀 ⺏尣 ⺐尢 ⺒巳 ⺓幺 ⺖忄 ⺘扌 ⺙攵 ⺛旡 ⺜日 "
    "⺝月 ⺞歺 ⺠民 ⺡氵 ⺣灬 ⺦丬 ⺧牛 ⺨犭 ⺩王 ⺪疋 ⺫罒 ⺬示 ⺭礻 ⺮竹 ⺰纟 ⺶羊 ⺻聿 "
    "⺼肉 ⺽臼 ⺾艹 ⻁虎 ⻂衤 ⻃覀 ⻄西 ⻅见 ⻆角 ⻇角 ⻈讠 ⻉贝 ⻊足 ⻋车 ⻌辶 ⻏阝 ⻐钅 "
    "⻑長 ⻒镸 ⻓长 ⻔门 ⻖阝 ⻗雨 ⻘青 ⻙韦 ⻚页 ⻛风 ⻜飞 ⻝食 ⻞食 ⻟飠 ⻠饣 ⻡首 ⻢马 "
    "⻣骨 ⻤鬼 ⻥鱼 ⻦鸟 ⻧卤 ⻨麦 ⻩黄 ⻪黾 ⻫斉 ⻬齐 ⻭歯 ⻮齿 ⻯竜 ⻰龙 ⻱龜 ⻲亀 "
)
_LOOK_ALIKES = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"} | {
    pair[0]: pair[1] for pair in _RADICALS.split()
}
_CHANGING = (
    r"[\p{Changes_When_Lowercased}\p{NFKD_QC=No}\p{Nd}\p{White_Space}\x1c-\x1f"
    r"--\p{Hangul_Syllable_Type=LV}--\p{Hangul_Syllable_Type=LVT}]"
)
_FEW_CHARACTERS = 64


def _plain(character: str, accents: dict[int, None]) -> str:
    if character.isspace():
        return "\n" if character == "\n" else " "
    if (digit := unicodedata2.decimal(character, None)) is not None:
        return str(digit)
    bare = unicodedata2.normalize("NFKD", character).lower().translate(accents)
    plain: str = unicodedata2.normalize("NFC", bare)
    if len(plain) != 1 or plain == " ":
        return character.lower()[0]
    return _LOOK_ALIKES.get(plain, plain)


@cache
def _folded_by_code_point() -> Array:
    from opencc import OpenCC

    table = np.arange(CODE_POINTS, dtype=np.uint32)
    silent = members(f"[{ACCENT}{INVISIBLE.pattern}]")
    changing, accents = members(_CHANGING) + "".join(_LOOK_ALIKES), dict.fromkeys(map(ord, silent))
    table[code_points(changing)] = code_points("".join([_plain(c, accents) for c in changing]))
    table[code_points(silent)] = ord(SILENT)
    table[0xD800:0xE000] = 0xFFFD

    han = np.arange(0x3400, 0xA000, dtype=np.uint32)
    simplified = np.arange(CODE_POINTS, dtype=np.uint32)
    one_to_a_line = "\n".join(text_of(han))  # alone, so that no phrase sways a character
    kept = code_points("".join(ALIKE) + "么")  # which Taiwan's table takes for 幺
    for table_name in ("t2s", "tw2s"):
        step = np.arange(CODE_POINTS, dtype=np.uint32)
        step[han] = code_points(OpenCC(table_name).convert(one_to_a_line))[::2]
        step[kept] = kept
        simplified = step[simplified]
    folded: Array = simplified[simplified[table]]
    return folded


@cache
def _alike_by_code_point() -> Array:
    table = np.arange(CODE_POINTS, dtype=np.uint32)
    table[code_points("".join(ALIKE))] = code_points("".join(ALIKE.values()))
    # A key has no room for the private-use planes, so they share the codes of the private-use area.
    table[0xF0000:] = 0xE000 + table[0xF0000:] % 0x1900
    return table


def fold_points(points: Array) -> Array:
    return _folded_by_code_point().take(points)


def alike_points(folded: Array) -> Array:
    """Return folded code points as they are matched, with part-time variants made one."""
    return _alike_by_code_point().take(folded)


def _translator(make_table: Callable[[], Array]) -> Callable[[str], str]:
    table = cache(lambda: make_table().data)

    def translate(text: str) -> str:
        if len(text) <= _FEW_CHARACTERS:  # quicker than arrays
            return text.translate(table())
        return text_of(np.asarray(table()).take(code_points(text)))

    return translate


fold = _translator(_folded_by_code_point)
fold_for_matching = _translator(lambda: alike_points(_folded_by_code_point()))
