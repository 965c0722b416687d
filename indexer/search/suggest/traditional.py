"""Answer visitors in their own script, though the index knows only simplified characters."""

from functools import cache, lru_cache
from string import ascii_lowercase
from typing import Any

from indexer.analysis.folding import fold, fold_for_matching
from indexer.analysis.tokenizer import HAN_RUN
from indexer.search.reader.view import View
from indexer.search.results.hits import page_links

_TITLES_SAMPLED = 60


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("s2tw")


def _traditional(folded: str) -> str:
    converted: str = _converter().convert(folded)
    return converted if fold_for_matching(converted) == fold_for_matching(folded) else folded


@lru_cache(16)
def _lean(text: str) -> int:
    """Return how many more of the characters are only traditional than are only simplified."""
    han = "".join(HAN_RUN.findall(text))
    folded = fold(han)
    triples = zip(han, folded, _traditional(folded), strict=True)
    return sum(1 if own != simple else -(own != full) for own, simple, full in triples)


def _lean_of_pages(view: View) -> int:
    size = view.index.size
    slots = list(range(0, size, size // _TITLES_SAMPLED + 1))
    return _lean(" ".join(page.title for page in page_links(view, slots)))


def in_script(view: View, typed: str, folded: str) -> str:
    """Write text in the script that was typed or, if that does not tell, in that of most pages."""
    if folded.isascii():
        return folded
    lean = _lean(typed) or view.derived.fetch("script", lambda: _lean_of_pages(view))
    return _traditional(folded) if lean > 0 else folded


def as_typed(view: View, typed: str, offer: str) -> str:
    """Write an offer with its start as it was typed, and the rest in the same script."""
    from rapidfuzz.distance import Prefix

    folded = fold(offer)
    kept = Prefix.similarity(fold(typed), folded)
    if kept < len(folded) and folded[kept] in ascii_lowercase:  # not ALGOrithm
        kept = len(folded[:kept].rstrip(ascii_lowercase))
    return typed[:kept] + in_script(view, typed, folded)[kept:]
