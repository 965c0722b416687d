"""The lexicon's maintenance, and the list that suggestions and corrections draw on.

A line of the list holds a term, its spelling, its pages, its weight and its pinyin, and the
heaviest comes first. The weight counts pages, and titles several times over. A short title has no
term. After a form feed come the abbreviations, one to a line.
"""

import re
from collections import Counter
from itertools import compress, islice

import numpy as np
from sqlalchemy import Connection, Engine

from indexer.analysis.abbreviations import defined_in, made_from_titles
from indexer.analysis.folding import fold
from indexer.analysis.keys import LIKENESS_KEYS, WORD_KEYS, word_key
from indexer.analysis.pinyin import text_syllables, word_syllables
from indexer.analysis.title_parts import title_parts
from indexer.analysis.tokenizer import Segmenter, segmenter_for
from indexer.base.arrays import Array, locate, run_starts, with_zero
from indexer.index.merger import key_ranges
from indexer.index.reader import NO_SLOT, IndexReader
from indexer.index.segments import next_generation, read_range
from indexer.store.copy import copy_rows
from indexer.store.locks import lock_writers
from indexer.store.schema.index import word_counts, word_list
from indexer.store.settings import load_settings
from indexer.store.sql import run

MAX_WORDS = 100_000
MAX_TITLES = 10_000
"""Titles are taken from this many pages, the best linked first."""
TITLE_WEIGHT = 10  # pages
DEFINING_PAGES, DEFINING_CHARACTERS = 5000, 3000
"""Abbreviations are defined where a name is first used, so the start of a page is enough."""
MAX_ABBREVIATIONS = 20_000  # of each kind

_SITE_NAME_TITLES = 3  # a part that this many different titles share names a site or a section
_LONG_NUMBER = re.compile(r"\d{15}")  # as in id110101…
_CHANGED_SHARE = 0.01
_SMALL_INDEX = 2000


def _page_counts(conn: Connection, index: IndexReader) -> tuple[Array, Array]:
    """Return the ascending keys of the words on live pages, and how many pages have each."""
    keys, counts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    segments = index.segments
    has_dead = [not part.all() for part in np.split(index.is_live, index.first_rows[1:])]
    for low, high in key_ranges(segments) if segments else ():
        if not WORD_KEYS <= low < LIKENESS_KEYS:
            continue
        parts = read_range(conn, segments, low, min(high, LIKENESS_KEYS))
        for n in compress(range(len(parts)), has_dead):
            parts[n] = parts[n].where(index.slots_of_entries(parts[n].values) != NO_SLOT)
        all_keys = np.concatenate([part.keys for part in parts])
        order = all_keys.argsort(kind="stable")
        firsts = run_starts(all_keys[order])
        keys.append(all_keys[order[firsts]])
        counts.append(np.add.reduceat(np.concatenate([p.counts for p in parts])[order], firsts))
    return np.concatenate(keys), np.concatenate(counts)


def _best_titles(conn: Connection) -> list[str]:
    rows = run(
        conn,
        """SELECT title FROM (
               SELECT title, entry, coalesce(page_rank, 0) AS rank
               FROM page_entries LEFT JOIN page_ranks USING (url_id)
               ORDER BY rank DESC, length(title), entry LIMIT %(limit)s) best
           GROUP BY title ORDER BY max(rank) DESC, length(title), min(entry)""",
        limit=MAX_TITLES,
    )
    return fold("\0".join([row.title for row in rows])).split("\0")


def _short_titles(titles: list[str]) -> list[str]:
    """A part that many titles share names a site, and is kept only if it is some page's title."""
    shared, whole = Counter([part for title in titles for part in title_parts(title)]), set(titles)
    kept = (part for part, count in shared.items() if count < _SITE_NAME_TITLES or part in whole)
    return list(islice(kept, 2 * MAX_TITLES))


def _lines(
    words: list[tuple[str, str]], pages: Array, titles: list[str], segmenter: Segmenter
) -> str:
    in_titles = Counter(segmenter.cut(" ".join(titles)))
    short = dict.fromkeys(_short_titles(titles))
    lines = []
    order = (-pages).argsort(kind="stable")[: np.count_nonzero(pages)]
    for number, count in zip(order.tolist(), pages[order].tolist(), strict=True):
        term, spelling = words[number]
        if not spelling.isalpha() and (spelling[0].isdigit() or _LONG_NUMBER.search(spelling)):
            continue
        weight = count + TITLE_WEIGHT * (in_titles[spelling] + (spelling in short))
        short.pop(spelling, None)
        lines.append((term, spelling, count, weight, " ".join(word_syllables(spelling))))
        if len(lines) == MAX_WORDS:
            break
    lines += [("", title, 0, TITLE_WEIGHT, " ".join(text_syllables(title))) for title in short]
    lines.sort(key=lambda line: -line[3])
    return "\n".join([f"{a}\t{b}\t{c}\t{d}\t{e}" for a, b, c, d, e in lines])


def _abbreviation_lines(conn: Connection, titles: list[str], segmenter: Segmenter) -> str:
    rows = run(
        conn,
        """SELECT substr(text, 1, %(length)s) AS start FROM page_entries WHERE url_id IN (
               SELECT url_id FROM page_entries LEFT JOIN page_ranks USING (url_id)
               ORDER BY coalesce(page_rank, 0) DESC, hashint4(url_id) LIMIT %(limit)s)""",
        length=DEFINING_CHARACTERS,
        limit=DEFINING_PAGES,
    )
    defined = dict.fromkeys(one for row in rows for one in defined_in(row.start, segmenter))
    made = islice(made_from_titles(titles, segmenter), MAX_ABBREVIATIONS)
    return "\n".join(["\t".join(one) for one in (*islice(defined, MAX_ABBREVIATIONS), *made)])


def update_common_words(engine: Engine, conn: Connection, *, force: bool = False) -> None:
    """Rebuild the list if enough has changed, and drop the words that no page has any more."""
    [(changed,)] = run(conn, "SELECT words_changed FROM index_state")
    if not changed:
        return
    index = IndexReader(conn)
    if not force and index.size > _SMALL_INDEX and changed < index.size * _CHANGED_SHARE:
        return
    words = run(conn, "SELECT term, coalesce(spelling, term) FROM lexicon")
    keys, counts = _page_counts(conn, index)
    at, is_used = locate(keys, np.array([word_key(term) for term, _ in words], np.int64))
    pages = with_zero(counts)[(at + 1) * is_used]

    titles, segmenter = _best_titles(conn), segmenter_for(load_settings(conn))
    sections = _lines(words, pages, titles, segmenter), _abbreviation_lines(conn, titles, segmenter)
    with engine.begin() as writing:
        lock_writers(writing)
        run(writing, "DELETE FROM word_list; DELETE FROM word_counts")
        copy_rows(writing, word_list, ["words"], [("\f".join(sections),)])
        statement = (
            "UPDATE index_state SET words_changed = words_changed - %(n)s RETURNING words_changed"
        )
        [(changed_since,)] = run(writing, statement, n=changed)
        if not changed_since:
            pairs = zip(words, pages.tolist(), strict=True)
            counted = ((term, count) for (term, _), count in pairs if count)
            copy_rows(writing, word_counts, word_counts.c.keys(), counted)
        next_generation(writing)
        if unused := [words[n][0] for n in (~is_used).nonzero()[0]]:
            _drop_words(writing, unused, index.generation)


def _drop_words(conn: Connection, terms: list[str], generation: int) -> None:
    """Drop these words, but for those that pages published since `generation` have brought back."""
    run(
        conn,
        """DELETE FROM lexicon WHERE term IN (
               SELECT unnest(string_to_array(%(terms)s, ' '))
               EXCEPT SELECT unnest(string_to_array(words, ' '))
               FROM page_entries JOIN page_words USING (url_id) WHERE generation > %(generation)s);
           UPDATE index_state SET lexicon_epoch = lexicon_epoch + 1""",
        terms=" ".join(terms),
        generation=generation,
    )
