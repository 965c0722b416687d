"""Find and mask valid resident identity card numbers (GB 11643)."""

import re
from datetime import date

_DIGIT = "[0-9０-９]"
_CANDIDATE = re.compile(
    rf"({_DIGIT}(?<!{_DIGIT}.){_DIGIT}{{5}}) ?({_DIGIT}{{8}}) ?"
    rf"({_DIGIT}{{3}}[0-9０-９XxＸｘ])(?!{_DIGIT})"
)
_WEIGHTS = [pow(2, 17 - place, 11) for place in range(18)]


def _is_valid(match: re.Match[str]) -> bool:
    region, birth, serial = match.groups()
    try:
        born = date(int(birth[:4]), int(birth[4:6]), int(birth[6:]))
    except ValueError:
        return False
    digits = [int(digit) if digit.isdigit() else 10 for digit in region + birth + serial]
    checksum = sum(digit * weight for digit, weight in zip(digits, _WEIGHTS, strict=True))
    return 1900 <= born.year < 2100 and checksum % 11 == 1


def _mask(match: re.Match[str]) -> str:
    number = match[0]
    return number[:3] + "*" * (len(number) - 5) + number[-2:] if _is_valid(match) else number


def mask_id_numbers(text: str) -> str:
    """Return text of the same length, with all but the ends of each valid number starred."""
    return _CANDIDATE.sub(_mask, text)


def count_id_numbers(text: str) -> int:
    return sum(map(_is_valid, _CANDIDATE.finditer(text)))
