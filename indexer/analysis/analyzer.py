"""Turn many texts at once into positioned units and words.

All the texts of a batch are laid end to end in one line of positions. Punctuation takes no
position but parts Han pairs; white space between Han characters parts nothing; a gap follows each
block, so that no phrase crosses it; and each text starts at a multiple of ALIGNMENT.
"""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from indexer.analysis.characters import CODE_POINTS, HAN, LETTER, code_points, members, text_of
from indexer.analysis.fields import BOLD, FieldText
from indexer.analysis.folding import SILENT, alike_points, fold_points
from indexer.analysis.keys import EDGE_AFTER, EDGE_AFTER_NEXT, EDGE_BEFORE, GUARD_KEYS, pair_key
from indexer.analysis.numerals import NUMERALS, digit_group_edges, han_numeral_edges
from indexer.analysis.spelling_out import spell_out_points
from indexer.analysis.token_table import NO_TERM, SPACE, TokenTable
from indexer.analysis.tokenizer import JOINING, LATIN_WORD
from indexer.base.arrays import Array, locate, ranges, starts_of, with_zero

ALIGNMENT_BITS = 4
ALIGNMENT = 1 << ALIGNMENT_BITS
BLOCK_GAP = 4

_SPACE, _OTHER, _HAN, _PLAIN, _JOINING, _SILENT = range(6)


class Units(NamedTuple):
    """One element for each unit, in order of position."""

    keys: Array
    positions: Array
    marks: Array


class Words(NamedTuple):
    """One element for each word that is not a stop word, in order of position."""

    terms: Array  # numbers in the token table
    positions: Array
    formats: Array


class Characters(NamedTuple):
    """One element for each character of the texts as they were given, and for the NUL that is put
    after each of them. It leads from a position back to the page's own characters."""

    positions: Array  # of the first unit that starts at this character or after it
    is_in_unit: Array


class Analysis(NamedTuple):
    han: Units
    latin: Units  # and guards
    words: Words
    starts: Array  # the first position of each text, and then the end of the last
    line_starts: Array  # the first position of each block and of each line in one
    characters: Characters


@cache
def _kind_by_code_point() -> Array:
    kinds = np.full(CODE_POINTS, _OTHER, np.uint8)
    kinds[[ord(" "), ord("\n")]] = _SPACE
    kinds[code_points(members(f"[0-9{LETTER}]"))] = _PLAIN
    kinds[code_points(JOINING)] = _JOINING
    kinds[ord(SILENT)] = _SILENT
    kinds[code_points(members(HAN))] = _HAN
    return kinds


def _edges(spans: Sequence[Sequence[tuple[int, int]]], offsets: Array) -> Array:
    """Return the start and end of every span, given each block's spans and its offset."""
    counts = np.fromiter(map(len, spans), np.intp, len(spans))
    edges = np.fromiter(chain.from_iterable(chain.from_iterable(spans)), np.intp)
    edges += offsets.repeat(2 * counts)
    return edges


class _Characters:
    """The characters of all blocks, spelt out and folded, each block followed by a NUL."""

    def __init__(self, blocks: Sequence[FieldText]) -> None:
        texts, places, bolds, anchors = zip(*blocks, strict=True)
        points = code_points("\0".join(texts) + "\0")
        lengths = np.fromiter(map(len, texts), np.intp, len(texts)) + 1
        bold, linked = (_edges(spans, starts_of(lengths)) for spans in (bolds, anchors))
        self._spelt = spelt = spell_out_points(points)
        if spelt:
            points, bold, linked = spelt.points, spelt.moved(bold), spelt.moved(linked)
            lengths = np.diff(spelt.moved(with_zero(lengths.cumsum())))
        self.points = fold_points(points)
        self.kinds = _kind_by_code_point().take(self.points)
        self.block_ends = lengths.cumsum() - 1
        self.formats = np.frombuffer(bytes(places), np.uint8).repeat(lengths)
        self.formats[ranges(bold[0::2], bold[1::2] - bold[0::2])] |= BOLD
        self.follows_hint = np.zeros(len(self.points), bool)
        self.follows_hint[1:] = self.kinds[:-1] == _SPACE
        self.follows_hint[bold] = self.follows_hint[linked] = True

    def as_given(self, positions: Array, is_in_unit: Array) -> Characters:
        if not (spelt := self._spelt):
            return Characters(positions, is_in_unit)
        # The units of a stretch all start at its first character.
        return Characters(
            spelt.as_given(positions, lambda a, b, n: [positions[a]] + [positions[b]] * (n - 1)),
            spelt.as_given(is_in_unit, lambda a, b, n: [is_in_unit[a:b].any()] * n),
        )


def _cut_han(text: _Characters, table: TokenTable) -> tuple[Array, Array, Array, Array]:
    """Return each Han character's offset and whether the next joins it, and each word's first
    character and token."""
    solid = ((text.kinds != _SPACE) & (text.kinds != _SILENT)).nonzero()[0]
    is_han = text.kinds[solid] == _HAN
    at = is_han.nonzero()[0]
    offsets, is_joined = solid[at], is_han[at + 1]

    # A hint cuts a run unless that would leave a character alone, as in 通 知 or 简<b>章</b>.
    is_last = ~is_joined
    may_end = np.ones(len(offsets) + 2, bool)
    may_end[1:-2] = is_last[:-1] | text.follows_hint[offsets[1:]]
    is_last |= may_end[1:-1] & ~may_end[:-2] & ~may_end[2:]

    runs = np.insert(text.points[offsets], is_last.nonzero()[0] + 1, ord(" "))
    tokens = table.number_words(table.segmenter.cut(text_of(runs)))
    tokens = tokens[tokens != SPACE]
    return offsets, is_joined, starts_of(np.array(table.lengths)[tokens]), tokens


def _shortened_items(text: _Characters, offsets: Array, firsts: Array) -> Array:
    """Return the Han characters that join the next across a 、, as in 四、六级 and 大、中、小学.

    They are words of one character, but for the numbers of a list: 一、个人 holds no 一个.
    """
    at = (text.points[offsets[:-1] + 1] == ord("、")).nonzero()[0]
    at = at[offsets[at + 1] == offsets[at] + 2]
    is_word = locate(firsts, at)[1]
    is_numeral, is_next_numeral = np.isin(text.points[offsets[[at, at + 1]]], code_points(NUMERALS))
    joining: Array = at[np.where(is_numeral, is_next_numeral, is_word)]
    return joining


def _run_texts(points: Array, starts: Array, lengths: Array) -> tuple[str, Array]:
    """Return these runs, each followed by a space, and the offset of each character of that."""
    offsets = ranges(starts, lengths + 1)
    kept = points.take(offsets)
    kept[(lengths + 1).cumsum() - 1] = ord(" ")
    return text_of(kept), offsets


def _find_latin(text: _Characters, table: TokenTable) -> tuple[Array, Array]:
    """Return each Latin word's offset and token.

    Most are plain runs of letters and digits, and the regular expression is spared those.
    """
    edges = np.diff(text.kinds >= _PLAIN, prepend=False).nonzero()[0]
    starts, lengths = edges[0::2], edges[1::2] - edges[0::2]
    is_plain = np.ones(len(starts), bool)
    is_plain[starts.searchsorted((text.kinds > _PLAIN).nonzero()[0], "right") - 1] = False
    plain = _run_texts(text.points, starts[is_plain], lengths[is_plain])[0].split(" ")[:-1]

    others, other_offsets = _run_texts(text.points, starts[~is_plain], lengths[~is_plain])
    pieces = LATIN_WORD.split(others)
    piece_ends = np.fromiter(map(len, pieces), np.intp, len(pieces)).cumsum()
    offsets = np.concatenate([starts[is_plain], other_offsets[piece_ends[:-1:2]]])
    plain += pieces[1::2]
    order = offsets.argsort(kind="stable")
    return offsets[order], table.number_latin(plain)[order]


def _han_units(
    points: Array, is_joined: Array, firsts: Array, positions: Array, formats: Array
) -> Units:
    matched = alike_points(points).astype(np.int64)
    following = np.zeros_like(matched)
    following[:-1] = matched[1:]
    following *= is_joined
    is_edge = np.zeros(len(points) + 2, np.uint8)
    is_edge[firsts] = is_edge[-2:] = 1
    edges = is_edge[:-2] * EDGE_BEFORE | is_edge[1:-1] * EDGE_AFTER | is_edge[2:] * EDGE_AFTER_NEXT
    return Units(pair_key(matched, following), positions, formats | edges)


def _latin_units(table: TokenTable, tokens: Array, positions: Array, formats: Array) -> Units:
    counts = np.array(table.unit_counts)[tokens]
    units = ranges(np.array(table.first_units)[tokens], counts)
    is_free = np.array(table.unit_is_glued)[units] == 0
    marks = formats.repeat(counts) | EDGE_BEFORE | is_free.view(np.uint8) * EDGE_AFTER
    keys = np.array(table.unit_keys)[units]
    return Units(keys, ranges(positions, counts).astype(np.uint32), marks)


def _with_guards(units: Units, places: Sequence[tuple[Array, Array]]) -> Units:
    """Add each guard key, given its positions and their formats."""
    guards = [
        (np.full(len(positions), key), positions, formats | EDGE_BEFORE | EDGE_AFTER)
        for key, (positions, formats) in zip(GUARD_KEYS, places, strict=True)
    ]
    # A guard goes before the unit whose position it shares.
    keys, positions, marks = (np.concatenate(part) for part in zip(*guards, units, strict=True))
    order = positions.argsort(kind="stable")
    return Units(keys[order], positions[order], marks[order])


def analyse(texts: Sequence[Sequence[FieldText]], table: TokenTable) -> Analysis:
    """Analyse texts, each of one block or more."""
    text = _Characters([block for blocks in texts for block in blocks])
    han_offsets, is_joined, firsts, han_tokens = _cut_han(text, table)
    latin_offsets, latin_tokens = _find_latin(text, table)

    widths = (text.kinds == _HAN).astype(np.uint32)  # positions that each character takes
    widths[latin_offsets] = np.array(table.unit_counts)[latin_tokens]
    widths[text.block_ends] = BLOCK_GAP
    text_ends = text.block_ends[np.cumsum([len(blocks) for blocks in texts]) - 1]
    spans = np.add.reduceat(widths, with_zero(text_ends[:-1] + 1)).astype(np.int64)
    widths[text_ends] += (-spans % ALIGNMENT).astype(np.uint32)
    position_after = widths.cumsum(dtype=np.uint32)
    position_at = position_after - widths

    term_at = np.full(len(widths), NO_TERM, np.int32)
    term_numbers = np.array(table.term_numbers)
    term_at[han_offsets[firsts]] = term_numbers[han_tokens]
    term_at[latin_offsets] = term_numbers[latin_tokens]
    word_offsets = (term_at != NO_TERM).nonzero()[0]
    line_ends = ((text.points == 0) | (text.points == ord("\n"))).nonzero()[0]

    is_in_unit = text.kinds == _HAN
    latin_lengths = np.array(table.lengths)[latin_tokens]
    is_in_unit[ranges(latin_offsets, latin_lengths)] = True

    han_points = text.points[han_offsets]
    numeral_edges = [
        np.concatenate([han_offsets[characters], latin_offsets[words]])
        for characters, words in zip(
            han_numeral_edges(han_points, is_joined),
            digit_group_edges(text.points, latin_offsets, latin_offsets + latin_lengths),
            strict=True,
        )
    ]
    is_joined[_shortened_items(text, han_offsets, firsts)] = True

    def at(offsets: Array) -> tuple[Array, Array]:
        return position_at[offsets], text.formats[offsets]

    return Analysis(
        _han_units(han_points, is_joined, firsts, *at(han_offsets)),
        _with_guards(
            _latin_units(table, latin_tokens, *at(latin_offsets)), [*map(at, numeral_edges)]
        ),
        Words(term_at[word_offsets], *at(word_offsets)),
        with_zero(position_after[text_ends]),
        with_zero(position_after[line_ends]),
        text.as_given(position_at, is_in_unit),
    )
