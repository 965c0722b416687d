"""Pages like a page, by the cosine of their TF-IDF vectors, and searches like a search."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, compress, islice

import numpy as np

from indexer.analysis.fields import Field
from indexer.analysis.folding import fold
from indexer.analysis.keys import PLACE_BITS, word_key
from indexer.analysis.title_parts import title_parts
from indexer.search.kernels.collector import top_k
from indexer.search.query.ast import Wanted, is_han, query_key
from indexer.search.rank.scorer import NO_PRIORS
from indexer.search.reader.view import View
from indexer.search.results.hits import page_links
from indexer.search.suggest.autocomplete import MAX_SUGGESTIONS, popular_queries, with_results
from indexer.search.suggest.dictionary import lists_of, rarity, word_list
from indexer.search.types import PageLink
from indexer.store.copy import numbers, run

MAX_RELATED = 5
RESULTS_READ = 8
"""Related searches come from the words of this many results."""

_KEYWORDS = 16
_CHARACTERS_READ = 20_000
_IS_CONTENT = bytes(byte & PLACE_BITS < Field.DOUBTFUL for byte in range(256))
_HEADINGS = (Field.H1, Field.H2, Field.H3)
_HEADING_LEVEL = bytes(
    (byte & PLACE_BITS) * (byte & PLACE_BITS in _HEADINGS) for byte in range(256)
)
_HEADING = re.compile(rb"([^\0])\1*")
_LONGEST_HEADING = 8  # words
_TITLES_OF = 2  # results whose titles need not share a term with the query

PageWords = tuple[list[str], bytes]
"""A page's first words, and their places."""


def _page_words(view: View, slots: Sequence[int]) -> list[PageWords]:
    rows = run(
        view.conn(),
        """SELECT substr(words, 1, %(length)s), substr(places, 1, %(length)s) FROM page_words
           WHERE url_id = ANY(%(ids)s) ORDER BY array_position(%(ids)s::int[], url_id)""",
        ids=numbers(view.snapshot.page_ids[slots].tolist()),
        length=_CHARACTERS_READ,
    )
    return [(text.split(" "), bytes(places)) for text, places in rows]


def _weights(view: View, counts: Counter[str]) -> dict[str, float]:
    """Return TF-IDF weights, for the words that more than one page has."""
    words, size = word_list(view), view.snapshot.size
    known = ((term, words.number_of_term.get(term), n) for term, n in counts.items())
    return {
        term: (1 + math.log(count)) * rarity(min(pages, size), size)
        for term, number, count in known
        if number is not None and (pages := words.page_counts[number]) > 1
    }


def _vectors(view: View, pages: list[PageWords]) -> list[dict[str, float]]:
    contents = (compress(terms, places.translate(_IS_CONTENT)) for terms, places in pages)
    return [_weights(view, Counter(content)) for content in contents]


def related_pages(view: View, slot: int, insider: bool) -> list[PageLink]:
    snapshot = view.snapshot
    vectors = _vectors(view, _page_words(view, [slot]))
    strongest = Counter(next(iter(vectors), {})).most_common(_KEYWORDS)
    weight_by_key = {word_key(term): weight for term, weight in strongest}
    lists = snapshot.pages_with(view.conn(), np.array(sorted(weight_by_key), np.int64))
    weights = np.array([weight_by_key[key] for key in lists.keys.tolist()]).repeat(lists.counts)
    products = weights * (1 + np.log(lists.marks.clip(1), dtype=float)) * (lists.marks > 0)
    cosines = np.bincount(lists.values, products, snapshot.size) / snapshot.norms
    cosines[slot] = 0
    if cluster := view.clusters.numbers[slot]:
        cosines[view.clusters.numbers == cluster] = 0
    if (visible := view.visible(insider)) is not None:
        cosines *= visible
    alike = cosines.nonzero()[0]
    found = alike.astype(np.int32), cosines[alike].astype(np.float32)
    return page_links(view, top_k(view.mapped.record, *found, NO_PRIORS, MAX_RELATED)[1].tolist())


def _titles(view: View, slots: Sequence[int]) -> Iterator[tuple[int, str]]:
    """Yield the short parts of the results' titles, but for sites' names, each with its rank."""
    listed = lists_of(view).titles
    for rank, page in enumerate(page_links(view, slots)):
        yield from ((rank, part) for part in title_parts(fold(page.title)) if listed.spelt(part))


def _heading_words(
    view: View, pages: list[PageWords], titles: list[list[str]], wanted: Sequence[Wanted]
) -> list[str]:
    """Return the words of the titles and headings that hold the query, or most of it."""
    headings = titles + [
        terms[found.start() : found.end()]
        for terms, places in pages
        for found in _HEADING.finditer(places.translate(_HEADING_LEVEL), 0, len(terms))
        if len(found[0]) <= _LONGEST_HEADING
    ]
    counts: Counter[str] = Counter()
    for heading in headings:
        text = "".join(heading)
        met = sum(one.word in (text if is_han(one.word) else heading) for one in wanted)
        if 2 * met > len(wanted):
            counts.update(heading)
    # The count is weighed twice, or the rarest word of a single heading would come first.
    weights = _weights(view, counts)
    return sorted(weights, key=lambda term: -weights[term] * counts[term])


def _content_words(view: View, pages: list[PageWords]) -> list[str]:
    """Return the words that are strong in several results, so that no page's jargon takes over."""
    totals: Counter[str] = Counter()
    holders: Counter[str] = Counter()
    for vector in _vectors(view, pages):
        strongest = [term for term, _ in Counter(vector).most_common(3 * _KEYWORDS)]
        totals.update({term: len(strongest) * 2 - place for place, term in enumerate(strongest)})
        holders.update(strongest)
    least = max(2, len(pages) // 2)
    return [term for term, _ in totals.most_common() if holders[term] >= least]


def related_searches(view: View, typed: str, slots: Sequence[int], insider: bool) -> list[str]:
    """Return popular queries that share a term, results' titles, and the query with a word more."""
    key, words = query_key(typed), word_list(view)
    wanted = view.parser.parse(typed).wanted
    scripts = {is_han(one.word) for one in wanted}

    def shares_a_term(text: str) -> bool:
        return any(len(one.text) > 1 and one.text in text for one in wanted)

    def is_news(term: str) -> bool:
        is_word = is_han(term) in scripts and term.isalpha() and len(term.encode()) > 2
        return is_word and not any(one.word in term or term in one.word for one in wanted)

    popular = (one.query for one in popular_queries(view, insider))
    searched = (query for query in popular if query != key and shares_a_term(query))
    titles = [(rank, title, view.parser.terms_of(title)) for rank, title in _titles(view, slots)]
    named = {
        title: terms
        for rank, title, terms in titles
        if (rank < _TITLES_OF or shares_a_term(title)) and any(map(is_news, terms))
    }
    named = dict(islice(named.items(), MAX_SUGGESTIONS // 2))
    pages = _page_words(view, slots)
    terms = _heading_words(view, pages, [terms for _, _, terms in titles], wanted)
    if not named and not any(map(is_news, terms)):
        terms = _content_words(view, pages)
    offered = set(chain(*named.values()))
    narrowed = (
        f"{typed.strip()} {word}"
        for term in terms
        if is_news(term) and term not in offered
        if (word := words.spellings[words.number_of_term[term]]) not in key
    )
    candidates = chain(islice(searched, MAX_SUGGESTIONS // 2), named, narrowed)
    return with_results(view, typed.strip(), ((text, [text]) for text in candidates), insider)
