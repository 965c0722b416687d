"""Text from crawled pages, made safe to print."""

import re

# Control characters other than tab and line feed, overrides of text direction, lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text, with U+FFFD for each character that a terminal would obey instead of show."""
    return _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """The printable text on one line, with each run of white space as one space."""
    return printable(" ".join(text.split()))


def counted(number: int, noun: str, plural: str = "") -> str:
    """Write "1 page" or "1,200 pages". Give `plural` where it is not the noun with an s."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
