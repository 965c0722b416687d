"""Text for people that is made far from the page that shows it, before its language is known."""

from collections.abc import Callable
from enum import StrEnum
from functools import partial
from typing import Any, Self

Translator = Callable[[str], str]


class Message(str):
    """English text that keeps its template and values, so that a page can translate it.

    The template is a literal with `%(name)s` places, and is the key in the Chinese catalogue.
    A value is text, another message, an exception that holds one, or a quantity. Give a number
    that is only a name, such as a port or a year, as text.
    """

    template: str
    values: dict[str, str]

    def __new__(cls, template: str, /, **values: object) -> Self:
        texts = {name: as_text(value) for name, value in values.items()}
        message = super().__new__(cls, template % texts if texts else template)
        message.template, message.values = template, texts
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Message, **self.values), (self.template,)

    def translate_with(self, translator: Translator) -> str:
        texts = {
            name: value.translate_with(translator) if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        template = translator(self.template)
        return template % texts if texts else template


def as_text(value: object) -> str:
    """Return a value as people read it. A message stays one, also from inside an exception."""
    if isinstance(value, Exception) and value.args and isinstance(value.args[0], Message):
        return value.args[0]
    if isinstance(value, StrEnum):  # a reason or a state
        return Message(value.value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:,f}".rstrip("0").rstrip(".")
    return value if isinstance(value, Message) else str(value)


def duration(seconds: float) -> Message:
    """Return a length of time, rounded in the largest unit of which it has at least two."""
    if seconds >= 2 * 86400:
        return Message("%(count)s days", count=round(seconds / 86400))
    if seconds >= 2 * 3600:
        return Message("%(count)s hours", count=round(seconds / 3600))
    if seconds >= 2 * 60:
        return Message("%(count)s minutes", count=round(seconds / 60))
    if (count := round(seconds, 1 if seconds < 10 else 0)) == 1:
        return Message("1 second")
    return Message("%(count)s seconds", count=count)


def byte_size(count: int) -> Message:
    for unit, size in (("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)):
        if count >= size:
            return Message("%(count)s %(unit)s", count=round(count / size, 1), unit=unit)
    return Message("%(count)s bytes", count=count)
