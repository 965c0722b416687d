"""The records in which Python hands the index and a query to the kernels, and gets scores back."""

import numpy as np

from indexer.index.local.format import FOOTER

SEGMENT = np.dtype(
    [
        *FOOTER.descr,
        ("first_row", "<i8"),  # of its entries, among those of all segments
        ("first_slot", "<i8"),  # of its live pages
        ("end_slot", "<i8"),
        ("holds_anchors", "<i8"),
    ]
)
ADDRESSES = (
    "segments",
    "slot_of_row",  # a page's own, an anchors entry's target, or NO_SLOT
    "page_bits",  # for each 32 rows: the next slot, and below it a bit for each live page
    "row_of_slot",
    "page_ids",  # by slot, as are the next two
    "fullness",
    "is_home",
    "weighing",
    "formula",
    # Scratch, by slot. A kernel leaves it all zero.
    "own",
    "named",
    "sums",
    "bitmap",
    "by_doc",  # scratch for the largest segment, of which only what bears the stamp counts
)
INDEX = np.dtype(
    [(name, "<i8") for name in (*ADDRESSES, "segment_count", "size", "most_docs", "stamp")]
)

FORMULA_NAMES = (
    "passage_k1",
    "passage_b",
    "title_context",
    "heading_context",
    "next_passage",
    "passage_nearness",
    "near_units",
    "close_section",
    "close_runner_up",
    "title_share",
    "home_share",
    "passage_rarity",
)
FORMULA = np.dtype([(name, "<f4") for name in (*FORMULA_NAMES, "mean_passage_units", "passages")])

# A query is terms, each met by any of its patterns, each a row of steps.
STEP = np.dtype(
    [
        ("key", "<i8"),  # 0 for a guard, which is never looked up
        ("offset", "<i4"),
        ("mask", "<u4"),  # the unit at that offset has `bits` under this mask
        ("bits", "<u4"),
        ("next_code", "<u4"),  # of a pair's second character; else 0
    ]
)
PATTERN = np.dtype(
    [
        ("key", "<i8"),  # under which a segment may list its docs; else 0
        ("term", "<i4"),
        ("first_step", "<i4"),
        ("end_step", "<i4"),
        ("width", "<i4"),
        ("factor", "<f4"),
        ("is_title_only", "<i4"),
    ]
)
TERM = np.dtype(
    [
        ("first_pattern", "<i4"),
        ("end_pattern", "<i4"),
        ("role", "<i4"),
        ("offset", "<i4"),  # units before it in the query
        ("is_own_text_only", "<i4"),
        ("factor", "<f4"),
        # The rest is filled in by `look_up`.
        ("cost", "<i8"),  # about how many postings reading it takes
        ("docs", "<i8"),  # about how many pages hold it; 0 only if none does
        ("docs_at_most", "<i8"),  # with anchors
        ("rarity", "<f4"),
        ("share", "<f4"),  # of the rarity of all words and pieces
        ("word_share", "<f4"),  # of that of the words alone
        ("occurrences", "<f4"),  # about how many there are
    ]
)
# The words come first, in the query's order. A piece only adds to a passage's score.
REQUIRED, OPTIONAL, PIECE, EXCLUDED = range(4)

SECTIONS_SHOWN = 3
RUNNER_UP = SECTIONS_SHOWN
PASSAGES_SHOWN = SECTIONS_SHOWN + 1
"""A hit shows passages that each have a section of their own, and one that may end its snippet."""
PASSAGE_SIGNALS = ("passages", "characters", "nearness", "title", "home")
PASSAGE_SCORE = np.dtype(
    [
        *((signal, "<f4") for signal in PASSAGE_SIGNALS),  # what each adds to the page's score
        ("total", "<f4"),
        ("together", "<f4"),  # the share of the words that one passage has, with its headings
        ("best", "<i4", PASSAGES_SHOWN),  # or NONE
    ]
)

LIST_PLACE = np.dtype([("key_slot", "<i4"), ("step", "<i4")])
"""Where a pattern's rarest step is in one segment's table of keys. The step is NONE if the
segment lacks the pattern, and LISTED if that is the slot of the whole pattern's list."""
LISTED = -2

I8 = np.dtype("<i8")
