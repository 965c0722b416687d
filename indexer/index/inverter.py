"""Invert a batch of analysed texts, and sum up each of them."""

from hashlib import md5
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from indexer.analysis.analyzer import ALIGNMENT_BITS, Analysis, Units
from indexer.analysis.fields import Field
from indexer.analysis.keys import PLACE_BITS
from indexer.analysis.token_table import TokenTable
from indexer.base.arrays import Array, rank_in_run, run_starts, stable_order
from indexer.index.postings import Postings, concatenate

KEYWORDS = 10


class WordCounts(NamedTuple):
    """One element for each word of each text, sorted by the word's key and then by text."""

    terms: Array
    texts: Array
    counts: Array  # occurrences outside doubtful text and boilerplate


class Summary(NamedTuple):
    """What is kept of one text beside its postings."""

    words: str
    places: bytes
    fingerprint: str
    topic: int


def text_numbers(analysis: Analysis, positions: Array) -> Array:
    """Return the text that each of these ascending positions lies in."""
    counts = np.diff(positions.searchsorted(analysis.starts.astype(positions.dtype)))
    return np.arange(len(counts)).repeat(counts)


def position_postings(analysis: Analysis) -> Postings:
    def invert(units: Units, order: Array) -> Postings:
        return Postings.of_sorted(units.keys[order], units.positions[order], units.marks[order])

    han, latin = analysis.han, analysis.latin
    latin_ranks = np.unique(latin.keys, return_inverse=True)[1]
    return concatenate(
        [invert(han, stable_order(han.keys)), invert(latin, stable_order(latin_ranks))]
    )


def count_words(analysis: Analysis, table: TokenTable) -> WordCounts:
    words = analysis.words
    used = np.bincount(words.terms, minlength=1).nonzero()[0]
    term_by_rank = used[np.array(table.term_keys)[used].argsort()]
    rank_by_term = np.zeros(len(table.terms), np.int64)
    rank_by_term[term_by_rank] = np.arange(len(used))

    is_counted = words.formats & PLACE_BITS < Field.DOUBTFUL
    packed = rank_by_term[words.terms] << 32 | text_numbers(analysis, words.positions) << 1
    packed |= is_counted
    packed.sort()
    firsts = run_starts(packed >> 1)
    counts = np.add.reduceat(packed & 1, firsts)
    return WordCounts(
        term_by_rank[packed[firsts] >> 32], (packed[firsts] & 0xFFFFFFFF) >> 1, counts
    )


def word_postings(counts: WordCounts, table: TokenTable, entry_ids: Array) -> Postings:
    keys = np.array(table.term_keys)[counts.terms]
    marks = np.minimum(counts.counts, 255).astype(np.uint8)
    return Postings.of_sorted(keys, entry_ids[counts.texts], marks)


def vector_norms(counts: WordCounts, text_count: int) -> Array:
    weights = (1 + np.log(np.maximum(counts.counts, 1))) * (counts.counts > 0)
    norms: Array = np.sqrt(np.bincount(counts.texts, weights**2, text_count))
    return norms


def unit_counts(analysis: Analysis) -> tuple[Array, Array]:
    """Return how many units each text has in its content, and in its title."""
    text_at = np.arange(len(analysis.starts) - 1).repeat(np.diff(analysis.starts) >> ALIGNMENT_BITS)
    by_place = np.zeros((len(analysis.starts) - 1, PLACE_BITS + 1), np.int64)
    for units in (analysis.han, analysis.latin):
        cells = text_at[units.positions >> ALIGNMENT_BITS] << 4 | units.marks & PLACE_BITS
        by_place += np.bincount(cells, minlength=by_place.size).reshape(by_place.shape)
    return by_place[:, : Field.H3 + 1].sum(axis=1), by_place[:, Field.TITLE]


def _keywords(counts: WordCounts, table: TokenTable) -> tuple[Array, Array]:
    """Return the text and term of each text's strongest words, by count and jieba's IDF."""
    strengths = counts.counts * np.array(table.rarities)[counts.terms]
    weakness = 0xFFFFF - np.minimum(strengths * 16, 0xFFFFF).astype(np.int64)
    order = stable_order(counts.texts << 20 | weakness)
    chosen = order[rank_in_run(counts.texts[order]) < KEYWORDS]
    chosen = chosen[counts.counts[chosen] > 0]
    return counts.texts[chosen], counts.terms[chosen]


def summarise(analysis: Analysis, counts: WordCounts, table: TokenTable) -> list[Summary]:
    terms = np.array(table.terms, object)
    words, places = terms[analysis.words.terms].tolist(), analysis.words.formats.tobytes()
    word_starts = analysis.words.positions.searchsorted(analysis.starts).tolist()

    texts, keyword_terms = _keywords(counts, table)
    keywords = terms[keyword_terms].tolist()
    keyword_starts = texts.searchsorted(np.arange(len(analysis.starts))).tolist()
    topics = np.zeros(len(analysis.starts) - 1, np.int64)
    np.bitwise_or.at(topics, texts, 1 << np.array(table.term_keys)[keyword_terms] % 63)

    return [
        Summary(
            " ".join(words[a:b]),
            places[a:b],
            md5(" ".join(sorted(keywords[c:d])).encode(), usedforsecurity=False).hexdigest(),
            topic,
        )
        for (a, b), (c, d), topic in zip(
            pairwise(word_starts), pairwise(keyword_starts), topics.tolist(), strict=True
        )
    ]
