"""Find a query's terms in a text, choose the passage that covers them best, and mark them."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape
from itertools import islice

from indexer.analysis.folding import SILENT
from indexer.analysis.tokenizer import latin_units
from indexer.search.query.ast import Pattern, Query, is_han
from indexer.search.reader.stored_fields import StoredPage

Span = tuple[int, int]

HAN_WIDTH, LATIN_WIDTH = 110, 220
"""A snippet's length in characters."""

_PLACES_TRIED = 24
_MAX_GAP = 8  # characters of punctuation inside a phrase
_APART = "\1" * (_MAX_GAP + 1)  # no stored text holds this control character
_SENTENCE_END = re.compile(r"[。!?;\n]\s*|\.\s+")
_CLAUSE_END = re.compile(r"[,、:]\s*| ")


class _Finder:
    """Finds one pattern in folded text."""

    def __init__(self, pattern: Pattern) -> None:
        parts, self._stems = [], []
        for piece in pattern:
            if is_han(piece):
                parts.append(f"[ \n{SILENT}]*".join(piece))
            elif piece.isdigit():
                parts.append(rf"{piece}(?<!\d{piece})(?!\d)")
            elif piece.isalpha():  # stems differ from their words at the end: happi, happy
                start = piece[: max(len(piece) - 2, 2)]
                parts.append(f"({start}(?<![a-z]{start})[a-z\xdf-\u1fff{SILENT}]*)")
                self._stems.append(piece)
            else:
                parts.append(re.escape(piece))
        self._expression = re.compile(rf"[\W_]{{0,{_MAX_GAP}}}?".join(parts))

    def spans(self, folded: str, start: int, end: int) -> Iterator[Span]:
        matches = self._expression.finditer(folded, start, end)
        if not self._stems:
            return map(re.Match.span, matches)
        return (
            match.span()
            for match in matches
            if [latin_units(word)[0] for word in match.groups()] == self._stems
        )


_finder = lru_cache(1 << 12)(_Finder)

_Sighting = tuple[float, _Finder, Span]
"""A term's worth, its finder, and where it first stands."""


class Highlighter:
    def __init__(self, patterns: Sequence[Sequence[Pattern]], rarities: Sequence[float]) -> None:
        """Take the patterns of each term, and how much each term is worth showing."""
        terms = sorted(zip(rarities, patterns, strict=True), reverse=True)
        self._finders = [(worth, _finder(pattern)) for worth, some in terms for pattern in some]

    @classmethod
    def of(cls, query: Query) -> "Highlighter":
        terms = dict.fromkeys(wanted.term for wanted in query.wanted)
        return cls([term.patterns + term.synonyms for term in terms], [1.0] * len(terms))

    def spans(self, folded: str) -> list[Span]:
        """Return where terms stand, in order, with those that touch joined."""
        found: list[Span] = []
        for _, finder in self._finders:
            found += finder.spans(folded, 0, len(folded))
        return _joined(found) if len(found) > 1 else found

    def whole(self, text: str, folded: str) -> str:
        return mark(text, self.spans(folded))

    def snippets(self, pages: Sequence[StoredPage]) -> list[str]:
        """Choose a passage of each page. They are marked in one go, which is quicker."""
        texts, foldeds = [], []
        for page in pages:
            text, folded = page.text, page.folded_text
            if len(text) > HAN_WIDTH:
                width = LATIN_WIDTH if text[:HAN_WIDTH].isascii() else HAN_WIDTH
                if len(text) > width:
                    start, end = self._window(folded, page.folded_title, width)
                    text = text[start:end].rstrip()
                    folded = folded[start : start + len(text)]
            texts.append(text)
            foldeds.append(folded)
        return self.whole(_APART.join(texts), _APART.join(foldeds)).split(_APART)

    def _window(self, folded: str, folded_title: str, width: int) -> Span:
        # A heading that repeats the title is shown only if the rest lacks some of the terms.
        top = folded.find("\n", 0, len(folded_title) + 1) + 1
        places = (
            self._first_places(folded, top) if top and folded[: top - 1] in folded_title else []
        )
        if len(places) < len(self._finders):
            top, places = 0, self._first_places(folded, 0)
        first, last = self._best_passage(folded, width, places)
        earliest = max(last - width, first - width // 3)
        start = top if earliest <= top else _passage_start(folded, first, earliest)
        end = start + width
        if folded[end - 1 : end + 1].isascii():  # do not end inside a Latin word
            end = max(folded.rfind(" ", last, end + 1), last, end - 20)
        return start, end

    def _first_places(self, folded: str, start: int) -> list[_Sighting]:
        size = len(folded)
        return [
            (worth, finder, span)
            for worth, finder in self._finders
            if (span := next(finder.spans(folded, start, size), None))
        ]

    @staticmethod
    def _best_passage(folded: str, width: int, places: Sequence[_Sighting]) -> Span:
        """Try the first few places of the rarest term, and return the span of the best meeting."""
        if len(places) < 2:
            return places[0][2] if places else (0, 0)
        (_, rarest, best), *others = places
        reach, best_worth, all_worth = width * 2 // 5, -1.0, sum([place[0] for place in others])
        for start, end in islice(rarest.spans(folded, best[0], len(folded)), _PLACES_TRIED):
            first, last, total = start, end, 0.0
            for worth, finder, _ in others:
                if near := next(finder.spans(folded, max(start - reach, 0), end + reach), None):
                    first, last, total = min(first, near[0]), max(last, near[1]), total + worth
            if total > best_worth:
                best, best_worth = (first, last), total
            if total >= all_worth:
                break
        return best


def _passage_start(folded: str, first: int, earliest: int) -> int:
    """Return where to begin, from `earliest` to `first`: at a sentence if possible."""
    if earliest >= first:
        return first
    edge = _SENTENCE_END.search(folded, earliest, first) or _CLAUSE_END.search(
        folded, earliest, first
    )
    return edge.end() if edge else earliest


def _joined(spans: list[Span]) -> list[Span]:
    spans.sort()
    joined = spans[:1]
    for start, end in spans:
        if start > joined[-1][1]:
            joined.append((start, end))
        elif end > joined[-1][1]:
            joined[-1] = joined[-1][0], end
    return joined


def mark(text: str, spans: Sequence[Span]) -> str:
    """Return the text as escaped HTML, with the spans in <mark>."""
    pieces: list[str] = []
    start = 0
    for first, last in spans:  # no text holds a NUL
        pieces += (text[start:first], "\0[", text[first:last], "\0]")
        start = last
    pieces.append(text[start:])
    return escape("".join(pieces)).replace("\0[", "<mark>").replace("\0]", "</mark>")
