"""The lexicon's upkeep, and the list of common words that suggestions and corrections draw on."""

from collections.abc import Iterator

import numpy as np
from sqlalchemy import Connection, Engine

from indexer.arrays import Array, locate, run_starts, with_zero
from indexer.index.segments import next_generation, read_range
from indexer.index.snapshot import NO_SLOT, Snapshot
from indexer.store.bulk import copy_rows, run
from indexer.store.locks import lock_writers
from indexer.store.schema.index import vocabulary, word_counts
from indexer.text.keys import LIKENESS_KEYS, WORD_KEYS, word_key
from indexer.text.pinyin import syllables_of_words

MAX_WORDS = 100_000
_CHANGED_SHARE = 0.01
_SMALL_INDEX = 2000


def _page_counts(conn: Connection, snapshot: Snapshot) -> tuple[Array, Array]:
    """Return the ascending keys of the words on live pages, and how many pages have each."""
    keys, counts = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for segment, first in zip(snapshot.segments, snapshot.first_rows, strict=True):
        [lists] = read_range(conn, [segment], WORD_KEYS, LIKENESS_KEYS)
        if not snapshot.is_live[first : first + len(segment.entries)].all():
            lists = lists.where(snapshot.slots_of_entries(lists.values) != NO_SLOT)
        keys.append(lists.keys)
        counts.append(lists.counts)
    all_keys = np.concatenate(keys)
    order = all_keys.argsort(kind="stable")
    firsts = run_starts(all_keys[order])
    return all_keys[order[firsts]], np.add.reduceat(np.concatenate(counts)[order], firsts)


def _lines(words: list[tuple[str, str]], pages: Array) -> Iterator[str]:
    sounds = syllables_of_words(spelling for _, spelling in words)
    for (term, spelling), count, sound in zip(words, pages.tolist(), sounds, strict=True):
        yield f"{term}\t{spelling}\t{count}\t{' '.join(sound)}"


def update_common_words(engine: Engine, conn: Connection, *, force: bool = False) -> None:
    """Rebuild the list if enough has changed, and drop the words that no page has any more."""
    [(changed,)] = run(conn, "SELECT words_changed FROM index_state")
    if not changed:
        return
    snapshot = Snapshot(conn)
    if not force and snapshot.size > _SMALL_INDEX and changed < snapshot.size * _CHANGED_SHARE:
        return
    words = run(conn, "SELECT term, coalesce(spelling, term) FROM lexicon")
    keys, counts = _page_counts(conn, snapshot)
    at, is_used = locate(keys, np.array([word_key(term) for term, _ in words], np.int64))
    pages = with_zero(counts)[(at + 1) * is_used]

    is_offered = np.array([len(w) > 1 and not w[0].isdigit() for _, w in words], bool) & is_used
    chosen = is_offered.nonzero()[0]
    chosen = chosen[(-pages[chosen]).argsort(kind="stable")[:MAX_WORDS]]
    text = "\n".join(_lines([words[n] for n in chosen], pages[chosen]))
    with engine.begin() as writing:
        lock_writers(writing)
        run(writing, "DELETE FROM vocabulary; DELETE FROM word_counts")
        copy_rows(writing, vocabulary, ["words"], [(text,)])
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
