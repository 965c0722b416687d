"""Searches like a search."""

import re
from collections import Counter
from collections.abc import Sequence
from html import unescape
from itertools import chain, islice

from indexer.analysis.folding import fold
from indexer.analysis.title_parts import title_parts
from indexer.search.query.ast import is_han, query_key
from indexer.search.reader.view import View
from indexer.search.suggest.autocomplete import MAX_SUGGESTIONS, offered, split_filters
from indexer.search.suggest.dictionary import word_list
from indexer.search.suggest.evidence import Evidence
from indexer.search.suggest.moderation import MAX_PREFIX_LENGTH, may_be_shown, popular_queries
from indexer.search.types import Hit

RESULTS_READ = 8
"""Related searches come from the words of this many results."""

_CANDIDATES = 12  # of each kind
_TITLES_OF = 2  # results whose titles need not share a term with the query
_MARK = re.compile("</?mark>")


def _best_words(view: View, counts: Counter[str]) -> list[str]:
    """Return these terms as they are spelt, the most telling first, if several pages have them."""
    words = word_list(view)
    numbers = ((words.number_of_term.get(term), count) for term, count in counts.items())
    merits = {n: count * words.cost(n) for n, count in numbers if n and words.page_counts[n] > 1}
    return [words.spellings[n] for n in sorted(merits, key=lambda n: -merits[n])]


def _shared_by_snippets(view: View, hits: Sequence[Hit]) -> Counter[str]:
    snippets = [unescape(_MARK.sub("", hit.snippet)) for hit in hits]
    counts = Counter(term for snippet in snippets for term in set(view.parser.terms_of(snippet)))
    return Counter({term: n for term, n in counts.items() if n >= max(2, len(hits) // 2)})


def related_searches(view: View, query: str, hits: Sequence[Hit], insider: bool) -> list[str]:
    """Return popular queries that share a term, results' titles, and the query with a word more."""
    filters, typed = split_filters(query)
    if not 0 < len(typed) <= MAX_PREFIX_LENGTH:
        return []
    key, words, evidence = query_key(typed), word_list(view), Evidence(view, insider, filters)
    wanted = view.parser.parse(typed).wanted
    scripts = {is_han(one.word) for one in wanted}
    texts = [one.text for one in wanted if len(one.text) > 1]
    shares_a_term = re.compile("|".join(map(re.escape, texts)) or "(?!)").search

    def is_news(word: str) -> bool:
        is_word = is_han(word) in scripts and word.isalpha() and len(word.encode()) > 2
        return is_word and not any(one.word in word or word in one.text for one in wanted)

    sharing = (one.query for one in popular_queries(view, insider) if shares_a_term(one.query))
    searched = (q for q in islice(sharing, _CANDIDATES) if q != key and may_be_shown(evidence, q))
    hits = hits[:RESULTS_READ]
    titles = [
        (rank, part, view.parser.terms_of(part))
        for rank, hit in enumerate(hits)
        for part in title_parts(fold(hit.title))
        if words.spelt(part)  # the list has no part that only names a site or a section
    ]
    named = [
        title
        for rank, title, terms in titles
        if (rank < _TITLES_OF or shares_a_term(title)) and any(map(is_news, terms))
    ][: MAX_SUGGESTIONS // 2]
    headings = " ".join(hit.section for hit in hits if shares_a_term(fold(hit.section)))
    counts = Counter(chain(view.parser.terms_of(headings), *(terms for _, _, terms in titles)))
    more = [*filter(is_news, _best_words(view, counts))]
    if not (named or more):
        more = [*filter(is_news, _best_words(view, _shared_by_snippets(view, hits)))]
    longer = (f"{typed} {word}" for word in more if not any(word in title for title in named))
    narrowed = filter(evidence.finds, islice(longer, _CANDIDATES))
    offers = chain(islice(searched, MAX_SUGGESTIONS // 2), named, narrowed)
    return offered(view, filters, typed, offers)
