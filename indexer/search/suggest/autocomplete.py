"""Complete what a visitor is typing, from what the site says and what many have searched."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from string import ascii_lowercase

from indexer.analysis.characters import HAN, expression
from indexer.analysis.folding import INVISIBLE, fold
from indexer.analysis.masking import mask
from indexer.analysis.pinyin import sounds_of
from indexer.analysis.tokenizer import segmenter_for
from indexer.search.query.ast import is_han
from indexer.search.query.syntax import ALL_IN_TITLE, split_clauses
from indexer.search.reader.view import View
from indexer.search.suggest.dictionary import word_list
from indexer.search.suggest.evidence import Evidence
from indexer.search.suggest.in_context import companions, han_endings, joined_words
from indexer.search.suggest.moderation import (
    MAX_PREFIX_LENGTH,
    is_blocked,
    may_be_shown,
    popular_queries,
)
from indexer.search.suggest.traditional import as_typed
from indexer.search.types import BadQuery

MAX_SUGGESTIONS = 8

_CANDIDATES = 24  # of each kind
_FIRST_FEW = 4  # of each kind, before the rest of any
_LAST_RUN = expression(f"(?:{HAN}+|[a-z0-9]*)$")


def split_filters(typed: str) -> tuple[str, str]:
    """Return a query's filters, each followed by a space, and the rest of it."""
    typed = INVISIBLE.sub("", typed).replace("\0", " ")
    filters = f"{ALL_IN_TITLE} " * (ALL_IN_TITLE in typed)
    typed = typed.replace(ALL_IN_TITLE, " ")
    for one in split_clauses(typed)[1]:
        start = fold(typed).index(one.text)
        end = start + len(one.text)
        filters, typed = f"{filters}{typed[start:end]} ", f"{typed[:start]} {typed[end:]}"
    return filters, " ".join(typed.split())


def offered(view: View, filters: str, typed: str, texts: Iterable[str]) -> list[str]:
    """Return the first few that may be shown, in the visitor's script and under their filters."""
    offers: dict[str, str] = {}
    for text in texts:
        is_new = (folded := fold(text)) not in offers
        if is_new and mask(text) == text and not is_blocked(view.settings, text):
            offers[folded] = filters + as_typed(view, typed, text)
            if len(offers) == MAX_SUGGESTIONS:
                break
    return list(offers.values())


def _listed(evidence: Evidence, start: str) -> Iterator[str]:
    return filter(evidence.says, word_list(evidence.view).completions(start, _CANDIDATES))


def _sounding_alike(evidence: Evidence, key: str) -> Iterator[str]:
    """Complete Han text that ends in pinyin, as 防火q does, or has a wrong character."""
    words, sounds = word_list(evidence.view), sounds_of(key)
    han = key.rstrip(ascii_lowercase)
    if not han or len(key) < 2 or not is_han(key) or None in sounds or evidence.says(key):
        return
    for number in words.sounding("".join(filter(None, sounds)), _CANDIDATES):
        word = words.spellings[number]
        wrong = sum(map(str.__ne__, han, word))
        if len(word) >= len(han) and wrong <= (len(han) > 1) and evidence.says(word):
            yield word


def _in_context(evidence: Evidence, typed: str) -> Iterator[str]:
    """Yield the query with its last word finished, as pages have it beside the other words."""
    view, (head, space, _) = evidence.view, typed.rpartition(" ")
    last = fold(typed)[len(head + space) :]
    run = next(_LAST_RUN.finditer(last))[0]
    before, stem = typed[: len(typed) - len(run)], last[: len(last) - len(run)]
    if is_han(run):
        yield from (typed + rest for rest in han_endings(evidence, head, run))
        run = segmenter_for(view.settings).cut(run)[-1]  # Chinese has no spaces to find it by
        before = typed[: -len(run)]
    elif stem and not is_han(stem[-1]):
        yield from (before + word for word in joined_words(evidence, head, stem, run))
        return
    if not run or not before:
        return
    words: Iterable[str] = _listed(evidence, run)
    has_subject = bool(view.parser.terms_of(before))  # which 如何 and "how to" have not
    if has_subject and before.endswith(" "):
        words = chain(companions(evidence, before, run)[:_CANDIDATES], words)
    elif not before.endswith(" "):  # 防火 and 强加 make no 防火强加
        joined = fold(before.split()[-1])
        first = [*islice(words, not has_subject)]
        words = chain(first, (word for word in words if evidence.says(joined + word)))
    yield from filter(evidence.finds, (before + word for word in words))


def suggest(view: View, prefix: str, insider: bool) -> list[str]:
    try:
        filters, typed = split_filters(prefix)
    except BadQuery:
        return []
    if not 0 < len(typed) <= MAX_PREFIX_LENGTH:
        return []
    key, evidence = fold(typed), Evidence(view, insider, filters)
    started = (
        popular.query
        for popular in popular_queries(view, insider)
        if any(spelling.startswith(key) for spelling in popular[:3])
    )
    searched = (query for query in islice(started, _CANDIDATES) if may_be_shown(evidence, query))
    kinds = [_listed(evidence, key), _sounding_alike(evidence, key), _in_context(evidence, typed)]
    firsts = [islice(kind, _FIRST_FEW) for kind in (searched, *kinds)]
    return offered(view, filters, typed, chain(*firsts, *kinds))


def common_searches(view: View, insider: bool) -> list[str]:
    """Return the queries that the operator allows, then the most popular that may be shown."""
    evidence = Evidence(view, insider)
    queries = (one.query for one in islice(popular_queries(view, insider), 2 * _CANDIDATES))
    return offered(view, "", "", (query for query in queries if may_be_shown(evidence, query)))
