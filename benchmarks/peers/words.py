"""How the peers cut pages and queries: jieba's precise mode, and Zhusou's stop words."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import jieba

from benchmarks.corpus import Record
from indexer.analysis.user_lists import DEFAULT_STOP_WORDS

GAP = "\x1f"  # between words: both engines split at it, and a snippet loses it again
_STOP_WORDS = frozenset(DEFAULT_STOP_WORDS)


class Parsed(NamedTuple):
    words: list[str]
    is_phrase: bool
    host: str


def cut_record(record: Record, cut: Callable[[str], Iterable[str]] | None = None) -> Record:
    """Put the title and the text, as words, in one field: the quickest for a peer to search."""
    return record._replace(text=GAP.join((cut or jieba.cut)(f"{record.title}\n{record.text}")))


def parse(typed: str) -> Parsed:
    """Read as much of the query syntax as the mix uses."""
    text, _, host = typed.lower().partition(" site:")
    words = [word for word in jieba.cut(text) if word.isalnum()]
    if text.startswith('"'):
        return Parsed(words, True, host)
    return Parsed([word for word in words if word not in _STOP_WORDS] or words, False, host)
