"""The lexicon's maintenance, and the lists that suggestions and corrections draw on.

The list has three sections, parted by a form feed: words, Han characters that are words by
themselves, and titles. A line holds a term, its spelling, its pages and its pinyin. In place of a
term, a title has the entries of its pages.
"""

import re
from collections import Counter, defaultdict
from itertools import compress, islice

import numpy as np
from sqlalchemy import Connection, Engine

from indexer.analysis.folding import fold
from indexer.analysis.keys import LIKENESS_KEYS, WORD_KEYS, word_key
from indexer.analysis.pinyin import text_syllables, word_syllables
from indexer.analysis.title_parts import title_parts
from indexer.base.arrays import Array, locate, run_starts, with_zero
from indexer.index.merger import key_ranges
from indexer.index.reader import NO_SLOT, IndexReader
from indexer.index.segments import next_generation, read_range
from indexer.store.copy import copy_rows, run
from indexer.store.locks import lock_writers
from indexer.store.schema.index import word_counts, word_list

MAX_WORDS = 100_000
MAX_TITLES = 10_000
"""Titles are taken from this many pages, the best linked first."""

_SITE_NAME_TITLES = 3  # a part that this many different titles share names a site or a section
_LONG_NUMBER = re.compile(r"\d{15}")  # as in id110101…
_CHANGED_SHARE = 0.01
_SMALL_INDEX = 2000


def _page_counts(conn: Connection, snapshot: IndexReader) -> tuple[Array, Array]:
    """Return the ascending keys of the words on live pages, and how many pages have each."""
    keys, counts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    segments = snapshot.segments
    has_dead = [not part.all() for part in np.split(snapshot.is_live, snapshot.first_rows[1:])]
    for low, high in key_ranges(segments) if segments else ():
        if not WORD_KEYS <= low < LIKENESS_KEYS:
            continue
        parts = read_range(conn, segments, low, min(high, LIKENESS_KEYS))
        for n in compress(range(len(parts)), has_dead):
            parts[n] = parts[n].where(snapshot.slots_of_entries(parts[n].values) != NO_SLOT)
        all_keys = np.concatenate([part.keys for part in parts])
        order = all_keys.argsort(kind="stable")
        firsts = run_starts(all_keys[order])
        keys.append(all_keys[order[firsts]])
        counts.append(np.add.reduceat(np.concatenate([p.counts for p in parts])[order], firsts))
    return np.concatenate(keys), np.concatenate(counts)


def _word_lines(words: list[tuple[str, str]], pages: Array) -> list[str]:
    """Return the section of words and that of characters."""
    longer, single = [], []
    order = (-pages).argsort(kind="stable")[: np.count_nonzero(pages)]
    for number, count in zip(order.tolist(), pages[order].tolist(), strict=True):
        term, spelling = words[number]
        if not spelling.isalpha() and (spelling[0].isdigit() or _LONG_NUMBER.search(spelling)):
            continue
        sound = " ".join(word_syllables(spelling))
        if len(spelling) > 1:
            longer.append(f"{term}\t{spelling}\t{count}\t{sound}")
            if len(longer) == MAX_WORDS:
                break
        elif sound:
            single.append(f"{term}\t{spelling}\t{count}\t{sound}")
    return ["\n".join(longer), "\n".join(single)]


def _title_lines(conn: Connection) -> str:
    rows = run(
        conn,
        """SELECT title, string_agg(entry::text, ' ') FROM (
               SELECT title, entry, coalesce(page_rank, 0) AS rank
               FROM page_entries LEFT JOIN page_ranks USING (url_id)
               ORDER BY rank DESC, length(title), entry LIMIT %(limit)s) best
           GROUP BY title ORDER BY max(rank) DESC, length(title), min(entry)""",
        limit=MAX_TITLES,
    )
    titles = [title_parts(one) for one in fold("\0".join([title for title, _ in rows])).split("\0")]
    shared = Counter([part for parts in titles for part in parts])
    entries = defaultdict(list)
    for parts, (_, its_entries) in zip(titles, rows, strict=False):
        for part in parts:
            if shared[part] < _SITE_NAME_TITLES:
                entries[part].append(its_entries)
    lines = []
    for part, some in islice(entries.items(), 2 * MAX_TITLES):
        listed, sound = " ".join(some), " ".join(text_syllables(part))
        lines.append(f"{listed}\t{part}\t{listed.count(' ') + 1}\t{sound}")
    return "\n".join(lines)


def update_common_words(engine: Engine, conn: Connection, *, force: bool = False) -> None:
    """Rebuild the list if enough has changed, and drop the words that no page has any more."""
    [(changed,)] = run(conn, "SELECT words_changed FROM index_state")
    if not changed:
        return
    snapshot = IndexReader(conn)
    if not force and snapshot.size > _SMALL_INDEX and changed < snapshot.size * _CHANGED_SHARE:
        return
    words = run(conn, "SELECT term, coalesce(spelling, term) FROM lexicon")
    keys, counts = _page_counts(conn, snapshot)
    at, is_used = locate(keys, np.array([word_key(term) for term, _ in words], np.int64))
    pages = with_zero(counts)[(at + 1) * is_used]

    text = "\f".join([*_word_lines(words, pages), _title_lines(conn)])
    with engine.begin() as writing:
        lock_writers(writing)
        run(writing, "DELETE FROM word_list; DELETE FROM word_counts")
        copy_rows(writing, word_list, ["words"], [(text,)])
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
            _drop_words(writing, unused, snapshot.generation)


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
