"""Who is making a change, and from where.

A command or a request only announces what it may be about to do. The first transaction that then
writes anything adds the entry to the audit log (`indexer.store.audit_log`), so a change and its
entry are stored together, and whatever only reads or is refused leaves none.
"""

import getpass
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from enum import StrEnum
from typing import NamedTuple

UNATTENDED_VARIABLE = "ZHUSOU_UNATTENDED"
"""Set for a command that Zhusou starts by itself, which is nobody's change."""

HIDDEN = "(hidden)"
_SECRET_NAME = re.compile("password|secret|token|header|cookie|proxy|^-*user$", re.IGNORECASE)


class Source(StrEnum):
    CONSOLE = "console"
    TERMINAL = "terminal"
    KEY = "key"


class Change(NamedTuple):
    actor: str
    source: Source
    action: str
    details: Mapping[str, str]


_of_command: list[Change] = []  # shared by all of a command's threads
_pending: ContextVar[list[Change]] = ContextVar("pending_changes", default=_of_command)


def pending_changes() -> list[Change]:
    """The change that has been announced here and not yet logged, if any."""
    return _pending.get()


@contextmanager
def audited(*changes: Change) -> Iterator[None]:
    """Log this change with the block's first write. With no change, the block logs nothing."""
    outside = _pending.set(list(changes))
    try:
        yield
    finally:
        _pending.reset(outside)


def announce_command(name: str, arguments: Sequence[str]) -> None:
    if os.environ.get(UNATTENDED_VARIABLE):
        return
    details = {"arguments": " ".join(_without_secrets(arguments))} if arguments else {}
    _of_command[:] = [Change(_terminal_user(), Source.TERMINAL, name, details)]


def is_secret(name: str) -> bool:
    """Tell by its name whether a field's or an option's value must stay out of the log."""
    return bool(_SECRET_NAME.search(name))


def _without_secrets(arguments: Sequence[str]) -> Iterator[str]:
    hides_next = False
    for argument in arguments:
        option, equals, _ = argument.partition("=")
        is_secret_option = option.startswith("--") and is_secret(option)
        if hides_next:
            yield HIDDEN
        else:
            yield f"{option}={HIDDEN}" if is_secret_option and equals else argument
        hides_next = is_secret_option and not equals


def _terminal_user() -> str:
    """The person behind `sudo -u zhusou`, or else the system's account."""
    try:
        return os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"uid {os.getuid()}"
