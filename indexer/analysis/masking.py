"""Finds and masks personal details: resident ID numbers (GB 11643) and rosters of mobile numbers.

Both are sought in a run of digits with its spaces and separators taken out, as a reader sees a
number however it is laid out.
"""

import re
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from typing import NamedTuple

ROSTER_SIZE = 5
"""A text with this many different mobile numbers is a roster."""

_DIGIT = "[0-9０-９]"
_TEN = "XxＸｘ×ⅩⅹΧχХх✕"  # all that is typed for the check character X
_FORMAT = (  # characters that show nothing: Unicode's format characters and variation selectors
    "\xad\u034f\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u180b-\u180f\u200b-\u200f"
    "\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff\ufff9-\ufffb\U000110bd\U000110cd"
    "\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_MARKS = "·•・/／_＿"
_GAP = f"\\s\0\\-\u2010-\u2015\u2212\uff0d{_MARKS}{_FORMAT}"
# The point of a sum such as 1234.56 ends a run. One before three digits, or of a series, does not.
_DOT = r"[.．](?:(?=\d{3}|\d\d[.．])|(?<=[.．]\d\d.)|(?<=[.．]\d{4}.))"
_RUN = re.compile(
    f"{_DIGIT}(?=[0-9０-９.．{_GAP}]{{10}})"  # which quickly passes over short numbers
    f"(?:[{_GAP}]*+{_DIGIT}|{_DOT}{_DIGIT}){{10,}}+(?:[{_GAP}]*+[{_TEN}])?"
)
_PUNCTUATION = re.compile(f"[.．{_MARKS}]")
_GROUP = re.compile(f"[0-9０-９{_TEN}]+")
_PLAIN = str.maketrans("０１２３４５６７８９" + _TEN, "0123456789" + "X" * len(_TEN))

_PROVINCE = "(?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3])"
_DAY = r"([01]\d)([0-3]\d)"
_ID_NUMBER = re.compile(rf"(?=({_PROVINCE}\d{{4}}((?:19|20)\d\d){_DAY}\d{{3}}[\dX]))")
_OLD_ID_NUMBER = re.compile(rf"(?=({_PROVINCE}[0-59]\d{{3}}(\d\d){_DAY}\d{{3}}))")
_WEIGHTS = [pow(2, 17 - place, 11) for place in range(18)]
_SPEAKS_OF_IDS = re.compile(r"身[份分][证證号號]|[证證]件[号號]|\bID\b|[Ii]dentity")

_MOBILE_NUMBER = re.compile(r"(?=((?:86|0086)?(1[3-9]\d{9})))")
_SPEAKS_OF_PHONES = re.compile(
    r"电话|電話|手[机機]|联系|聯[系繫絡]|\b[号號][码碼]|(?i:phone|mobile|\btel\b)"
)
_SPEAKS_OF_SERIALS = re.compile(r"[学學考工编編证證][号號]")  # student numbers look the same
_SERIAL = re.compile(r"(?<!\d)(?!1[3-9]\d{9}(?!\d))\d{6,14}(?!\d)")
_SERIAL_AND_MOBILE = re.compile(r"(?<!\d)(?:\d{6,14}(1[3-9]\d{9})|(1[3-9]\d{9})\d{6,14})(?!\d)")
_UP_TO_NUMBER = r"(?:[^\d\s]{0,10}|[a-z ]{0,10})[ :：]*(?:\w{1,2}老师)?[^\w\n]*(?:(?:00)?86\W?)?\Z"
_OFFICE_LABEL = re.compile(
    rf"(?:(?:咨询|諮詢|办公|辦公|值班|监督|举报|投诉|服务)室?(?:电话|電話|手机)|热线|office|hotline)"
    rf"{_UP_TO_NUMBER}",
    re.IGNORECASE,
)
_STAFF_LABEL = re.compile(
    rf"(?:[办辦]公|office)[^\d\n]{{0,8}}(?:手[机機]|mobile|cell){_UP_TO_NUMBER}", re.IGNORECASE
)
_CONTACT_LABEL = re.compile(rf"(?:联系|聯[系繫絡]|咨询|contact){_UP_TO_NUMBER}", re.IGNORECASE)
_LABEL_CHARS = 30

_Number = list[int]
"""The offset in the text of each of its digits."""


class PersonalDetails(NamedTuple):
    id_numbers: int
    mobile_numbers: int


def mask(text: str) -> str:
    """Return text of the same length, with the middle digits of each personal number starred.

    Give it all of a page's text at once, as a roster is known by its size.
    """
    if not _RUN.search(text):
        return text
    id_numbers, mobile_numbers = _Finder(text).find()
    hidden = [at for number in id_numbers for at in number[3:-2]]
    hidden += [at for number in mobile_numbers for at in number[3:-4]]
    if not hidden:
        return text
    characters = list(text)
    for at in hidden:
        characters[at] = "*"
    return "".join(characters)


def count_personal_details(text: str) -> PersonalDetails:
    """Count what `mask` would hide."""
    return PersonalDetails(*map(len, _Finder(text).find()))


def has_mobile_number(text: str) -> bool:
    """Whether a piece of text holds one, which is private if the whole text is a roster."""
    runs = (_Run(text, *found.span()) for found in _RUN.finditer(text))
    return any(_MOBILE_NUMBER.search(run.digits) for run in runs)


class _Run:
    """Digits with nothing but gaps between them. A gap parts two groups."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._span = text, start, end
        self.digits = "".join(_GROUP.findall(text, start, end)).translate(_PLAIN)
        self.taken: set[int] = set()  # the digits that are part of an ID number

    @cached_property
    def offsets(self) -> list[int]:
        return [at for group in _GROUP.finditer(*self._span) for at in range(*group.span())]

    def is_edge(self, digit: int) -> bool:
        """Whether a reader sees one number end, and another begin, before this digit."""
        if digit in (0, len(self.digits)) or self.digits[digit] == "X":
            return True
        beside_id = (digit in self.taken) != (digit - 1 in self.taken)
        return beside_id or self.offsets[digit] - self.offsets[digit - 1] > 1

    def groups(self, start: int, end: int) -> int:
        return 1 + sum(self.offsets[n] - self.offsets[n - 1] > 1 for n in range(start + 1, end))

    def punctuation(self, start: int, end: int) -> int:
        """Count the dots, slashes and the like among these digits."""
        return len(_PUNCTUATION.findall(self._span[0], self.offsets[start], self.offsets[end - 1]))

    def is_free(self, start: int, end: int) -> bool:
        return self.taken.isdisjoint(range(start, end))


class _Finder:
    def __init__(self, text: str) -> None:
        self._text = text

    def find(self) -> tuple[list[_Number], list[_Number]]:
        id_numbers: list[_Number] = []
        mobile_numbers: list[_Number] = []
        for found in _RUN.finditer(self._text):
            run = _Run(self._text, *found.span())
            for start, end in self._id_numbers(run):
                run.taken.update(range(start, end))
                id_numbers.append(run.offsets[start:end])
            mobile_numbers += self._mobile_numbers(run)
            if not run.taken:
                mobile_numbers += self._joined_to_serials(*found.span())
        return id_numbers, self._roster(mobile_numbers)

    @cached_property
    def _speaks_of_ids(self) -> bool:
        return bool(_SPEAKS_OF_IDS.search(self._text))

    @cached_property
    def _speaks_of_phones(self) -> bool:
        return bool(_SPEAKS_OF_PHONES.search(self._text))

    def _id_numbers(self, run: _Run) -> Iterator[tuple[int, int]]:
        """A column of dates or sums holds valid numbers by chance, so their edges count too."""
        for found in _ID_NUMBER.finditer(run.digits):
            start, end = found.span(1)
            if _is_date(*found.groups()[1:]) and _has_valid_checksum(found[1]):
                edges = run.is_edge(start) + run.is_edge(end)
                is_expected = self._speaks_of_ids and not run.punctuation(start, end)
                if edges + is_expected >= 2 or run.groups(start, end) == 1:
                    yield start, end
        for found in _OLD_ID_NUMBER.finditer(run.digits):  # these have no check digit
            start, end = found.span(1)
            if _is_date("19" + found[2], found[3], found[4]) and run.is_free(start, end):
                edges, groups = run.is_edge(start) + run.is_edge(end), run.groups(start, end)
                is_alone = edges == 2 and (groups == 1 or found[1] == run.digits)
                if run.punctuation(start, end):
                    if self._speaks_of_ids and found[1] == run.digits and groups > 2:
                        yield start, end
                elif is_alone or (self._speaks_of_ids and edges + (groups == 1) >= 2):
                    yield start, end

    def _mobile_numbers(self, run: _Run) -> Iterator[_Number]:
        done = 0
        for found in _MOBILE_NUMBER.finditer(run.digits):
            start, end = found.span(2)
            is_whole = start >= done and run.is_edge(found.start()) and run.is_edge(end)
            splits = {digit - start for digit in range(start + 1, end) if run.is_edge(digit)}
            is_number = is_whole and splits <= {3, 4, 7, 8} and run.is_free(start, end)
            if is_number and run.punctuation(start, end) != 1:  # which makes it a decimal
                done = end
                yield run.offsets[start:end]

    def _joined_to_serials(self, start: int, end: int) -> Iterator[_Number]:
        """Adjacent spans leave no gap between a student number and a mobile number."""
        for found in _SERIAL_AND_MOBILE.finditer(self._text, start, end):
            if self._speaks_of_phones:
                yield list(range(*found.span(1 if found[1] else 2)))

    def _roster(self, numbers: list[_Number]) -> list[_Number]:
        """Return the numbers that are people's own, if there are many."""
        if len(numbers) < ROSTER_SIZE:
            return []
        may_be_serials = not self._speaks_of_phones and _SPEAKS_OF_SERIALS.search(self._text)
        if may_be_serials and 2 * len(_SERIAL.findall(self._text)) <= len(numbers):
            return []  # no other column holds the serials that it speaks of
        # One "office mobile" is an office's. A column of them is its staff's.
        offices = [each for each in numbers if self._follows(_OFFICE_LABEL, each)]
        staff = [each for each in offices if self._follows(_STAFF_LABEL, each)]
        spared = {each[0] for each in offices}
        if self._count_distinct(staff) >= ROSTER_SIZE:
            spared -= {each[0] for each in staff}
        personal = [each for each in numbers if each[0] not in spared]
        if self._count_distinct(personal) < ROSTER_SIZE:
            return []
        # A notice names one or two people to call. A roster may label every entry so.
        others = [each for each in personal if not self._follows(_CONTACT_LABEL, each)]
        return others if len(personal) - len(others) < ROSTER_SIZE else personal

    def _count_distinct(self, numbers: list[_Number]) -> int:
        return len({"".join(self._text[at] for at in each) for each in numbers})

    def _follows(self, label: re.Pattern[str], number: _Number) -> bool:
        return bool(label.search(self._text, max(number[0] - _LABEL_CHARS, 0), number[0]))


def _is_date(year: str, month: str, day: str) -> bool:
    try:
        date(int(year), int(month), int(day))
    except ValueError:
        return False
    return True


def _has_valid_checksum(number: str) -> bool:
    digits = [10 if digit == "X" else int(digit) for digit in number]
    return sum(digit * weight for digit, weight in zip(digits, _WEIGHTS, strict=True)) % 11 == 1
