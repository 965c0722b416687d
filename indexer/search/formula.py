"""The constants of the ranking formula. docs/ranking.md explains each.

Those of a term's weight on a whole page are in `indexer.index.page_formula`.
"""

# Term weight, from 0 to 1: these three shares add up to 1.
TEXT_SHARE = 0.73
TITLE_SHARE = 0.15
HOME_SHARE = 0.12

# Of the text's share, the passages have this much and the whole page the rest. A passage of English
# has a quarter of the words of one of Chinese, so it says less.
PASSAGE_SHARE = 0.7
ENGLISH_PASSAGE_SHARE = 0.3

PASSAGE_RARITY = 0.5  # of a term's rarity, which is counted over passages; the rest, over pages
LEAST_CHARACTERS = 0.02  # of term weight, for a page that has none of the words to be shown
PASSAGE_K1 = 0.95
PASSAGE_B = 0.65
TITLE_CONTEXT = 0.35  # what an occurrence in the title counts for in each passage, against its own
HEADING_CONTEXT = 0.6  # the same for a heading, in the passages under it
NEXT_PASSAGE = 0.4  # each of the best four passages, against the one before it
PASSAGE_NEARNESS = 0.15  # of a passage's score
NEAR_UNITS = 6  # a gap of this many units halves the nearness of two words
CLOSE_SECTION = 0.85  # of the best passage's score, from which another section is shown too
CLOSE_RUNNER_UP = 0.7  # the same for the next passage to end a snippet that lacks a word

VARIANT = 0.9  # another spelling, against the one that was typed
SYNONYM = 0.7
THIN_SHARE = 0.25  # of the mean length, below which a page is thin…
THIN_UNITS = 50  # …unless it is this long
LIST = 0.5  # what is left of the term weight of a page that is mostly links
NEWS = 0.65  # the same for a report of an event, which seldom says how things are done
SUPERSEDED = 0.8  # the same for a page of a weekly column, once a later one has its title
OUTCOMES = 0.8  # the same for a list of who has won or passed
THIN_FLOOR = 0.35  # what is left of the term weight of a page with no content

# Passages also weigh the pieces of words, each against a word of like rarity.
CHARACTER = 0.9
PAIR = 0.3
LATIN_UNIT = 1.0
ASPECT = 0.5  # a word such as 流程 or 下载, after the subject that it asks about
HINT = 0.7  # a word that is not required, or a lone English word with its stop words

LEADING_MARGIN = 1.05  # over the best full match, for a page that lacks a word to stand above it
TOGETHER = 0.8  # of the words in one passage, from which a full match is sure to be an answer

# Link weight, from 0 to 1: these four shares add up to 1.
PAGE_RANK_SHARE = 0.45
ANCHOR_SHARE = 0.25
FRESHNESS_SHARE = 0.27
ORIGINALITY_SHARE = 0.03

FRESH_DAYS = 500  # at this age, a notice or a piece of news has half its freshness
ORIGINAL_LEADS = 0.9  # with this share of the best score; else the query was for a copy
EDITION_LEADS = 0.7  # the same for the current edition
SUCCESSOR_LEADS = 0.6  # the same for a notice with another title…
SUCCESSOR_DAYS = 270  # …that is so much later…
NAMED = 0.5  # …unless the query is the earlier one's title, by this share of that signal

# User weight, from 0 to 1.
CLICK_HALF_LIFE_DAYS = 30
POSITION_BIAS = 0.5  # a click at position p counts p to this power…
MAX_VOTE = 3  # …up to this
HALF_VOTES = 4  # votes that give half the user weight
