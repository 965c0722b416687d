"""The language of a text, by its script and commonest words."""

import re
from collections.abc import Sequence

from indexer.extract.model.document import TextBlock

_SAMPLE_CHARS = 400
_HAN = re.compile("[\u4e00-\u9fff]")
_KANA = re.compile("[\u3041-\u30fa]")
_HANGUL = re.compile("[\uac00-\ud7a3]")
_COMMONEST = "the of and to is that for with are this it be by from you or not"
_ENGLISH = frozenset(_COMMONEST.split())
_DECLARED = re.compile(r"([a-z]{2})(?:$|[-_])")


def language_of(title: str, blocks: Sequence[TextBlock], declared: str = "") -> str:
    """Judge by the text: templates declare English whatever they hold."""
    longest = sorted([block[0] for block in blocks[:300]], key=len, reverse=True)[:10]
    sample = " ".join([title, *[text[: _SAMPLE_CHARS // 4] for text in longest]])
    if 0 < len(longest) < 3:
        sample += longest[0][_SAMPLE_CHARS // 4 : _SAMPLE_CHARS]
    # A character of these scripts takes two bytes more than a letter. Chinese technical prose is
    # often more Latin letters than Han characters.
    wide = (len(sample.encode()) - len(sample)) // 2
    if wide * 16 > len(sample):
        if len(_HANGUL.findall(sample)) * 2 > wide:
            return "ko"
        if len(_KANA.findall(sample)) * 6 > wide:
            return "ja"
        if _HAN.search(sample):
            return "zh"
    words = sample.lower().split()
    if sum(map(_ENGLISH.__contains__, words)) * 12 > len(words):
        return "en"
    code = _DECLARED.match(declared.lower())
    return code[1] if code and code[1] not in ("zh", "ja", "ko") else ""
