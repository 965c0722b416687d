"""The rows of "Why this rank". A page has a hundred, which a template would be slow to group."""

from collections.abc import Iterator
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

from indexer.search.types import Hit
from webapp.ui.i18n import language
from webapp.ui.labels import SCORE_PARTS, SIGNALS

_TERMS_SHOWN = 6
_TERM_LENGTH = 20


class SignalRow(NamedTuple):
    name: str
    terms: list[tuple[str, str]]  # each with its value, if there are several
    value: str


class PartRow(NamedTuple):
    part: str
    name: str
    share: float
    value: str
    signals: list[SignalRow]


def explanation_rows(hit: Hit) -> Iterator[PartRow]:
    assert hit.explain
    names = _names(language())
    details: dict[str, dict[str, list[dict[str, Any]]]] = {part: {} for part in SCORE_PARTS}
    for detail in hit.explain["details"]:
        details[detail["part"]].setdefault(detail["signal"], []).append(detail)
    for part, by_signal in details.items():
        value = hit.explain[part]
        signals = [_row(names.get(signal, signal), some) for signal, some in by_signal.items()]
        share = value / hit.score if hit.score > 0 else 0
        yield PartRow(part, names[part], share, f"{value:.3f}", signals)


def _row(name: str, details: list[dict[str, Any]]) -> SignalRow:
    of_terms = sorted((each for each in details if "term" in each), key=itemgetter("value"))[::-1]
    terms = [
        (each["term"][:_TERM_LENGTH], f"{each['value']:.3f}" if of_terms[1:] else "")
        for each in of_terms[:_TERMS_SHOWN]
    ]
    if of_terms[_TERMS_SHOWN:]:
        terms.append(("…", ""))
    return SignalRow(name, terms, f"{sum([each['value'] for each in details]):+.3f}")


@cache
def _names(_language: str) -> dict[str, str]:
    return {key: str(name) for key, name in (SIGNALS | SCORE_PARTS).items()}
