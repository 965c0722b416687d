"""Pages like a page, by the cosine of their TF-IDF vectors, and searches like a search."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress, islice

import numpy as np

from indexer.search.answer import PageLink
from indexer.search.query import is_han, query_key
from indexer.search.scoring import best_rows
from indexer.search.stored import page_links
from indexer.search.suggestions import MAX_SUGGESTIONS, popular_queries, with_results
from indexer.search.term_weights import rarity
from indexer.search.view import View
from indexer.search.word_list import word_list
from indexer.store.bulk import numbers, run
from indexer.text.keys import PLACE_BITS, word_key
from indexer.text.places import Place

MAX_RELATED = 5
RESULTS_READ = 8
"""Related searches come from the words of this many results."""

_KEYWORDS = 16
_CHARACTERS_READ = 20_000
_IS_CONTENT = bytes(byte & PLACE_BITS < Place.DOUBTFUL for byte in range(256))


def _vectors(view: View, slots: Sequence[int]) -> list[dict[str, float]]:
    """Return each page's TF-IDF weights, for its words that some other page has too."""
    words = word_list(view)
    rows = run(
        view.conn(),
        """SELECT substr(words, 1, %(length)s), substr(places, 1, %(length)s) FROM page_words
           WHERE url_id = ANY(%(ids)s)""",
        ids=numbers(view.snapshot.page_ids[slots].tolist()),
        length=_CHARACTERS_READ,
    )
    vectors = []
    for text, places in rows:
        counts = Counter(compress(text.split(" "), bytes(places).translate(_IS_CONTENT)))
        known = ((term, words.number_of_term.get(term), n) for term, n in counts.items())
        vectors.append(
            {
                term: (1 + math.log(count))
                * rarity(min(pages, view.snapshot.size), view.snapshot.size)
                for term, number, count in known
                if number is not None and (pages := words.page_counts[number]) > 1
            }
        )
    return vectors


def related_pages(view: View, slot: int, insider: bool) -> list[PageLink]:
    snapshot = view.snapshot
    strongest = Counter(next(iter(_vectors(view, [slot])), {})).most_common(_KEYWORDS)
    weight_by_key = {word_key(term): weight for term, weight in strongest}
    lists = snapshot.pages_with(view.conn(), np.array(sorted(weight_by_key), np.int64))
    weights = np.array([weight_by_key[key] for key in lists.keys.tolist()]).repeat(lists.counts)
    products = weights * (1 + np.log(lists.marks.clip(1), dtype=float)) * (lists.marks > 0)
    cosines = np.bincount(lists.values, products, snapshot.size) / snapshot.norms
    cosines[slot] = 0
    if view.families is not None and view.families[slot]:
        cosines[view.families == view.families[slot]] = 0
    if (visible := view.visible(insider)) is not None:
        cosines *= visible
    alike = cosines.nonzero()[0]
    best = alike[best_rows(cosines[alike], MAX_RELATED)]
    return page_links(view, best[(-cosines[best]).argsort(kind="stable")].tolist())


def related_searches(view: View, typed: str, slots: Sequence[int], insider: bool) -> list[str]:
    """Return popular queries that share a term, then the query with a word of its best results."""
    key, words = query_key(typed), word_list(view)
    wanted = view.parser.parse(typed).wanted
    searched = (
        popular.query
        for popular in popular_queries(view, insider)
        if popular.query != key and any(len(w.text) > 1 and w.text in popular.query for w in wanted)
    )
    # A word counts by its strength in each result, so that no one page's jargon takes over.
    totals: Counter[str] = Counter()
    pages: Counter[str] = Counter()
    for vector in _vectors(view, slots):
        strongest = [term for term, _ in Counter(vector).most_common(3 * _KEYWORDS)]
        totals.update({term: len(strongest) * 2 - place for place, term in enumerate(strongest)})
        pages.update(strongest)
    scripts = {is_han(one.word) for one in wanted}
    spellings = (
        words.spellings[words.number_of_term[term]]
        for term, _ in totals.most_common()
        if pages[term] > 1 and is_han(term) in scripts and len(term.encode()) > 2
        if not any(one.word in term or term in one.word for one in wanted)
    )
    narrowed = (f"{typed.strip()} {word}" for word in spellings if word not in key)
    candidates = chain(islice(searched, MAX_SUGGESTIONS // 2), narrowed)
    return with_results(view, ((text, [text]) for text in candidates), insider)
