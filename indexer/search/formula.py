"""The constants of the ranking formula. docs/ranking.md explains each."""

# Term weight, from 0 to 1: these three shares add up to 1.
TEXT_SHARE = 0.76
TITLE_SHARE = 0.15
NEARNESS_SHARE = 0.09

K1 = 2.0
BODY_B = 0.55
TITLE_B = 0.5
IN_WORD = 0.7  # an occurrence inside a longer word, against one that is a word
ACROSS_WORDS = 0.15
SYNONYM = 0.7
EARLY_BONUS = 0.3  # added at the very start of a page
EARLY_UNITS = 80  # over which that falls to about a third
THIN_SHARE = 0.25  # of the mean length, below which a page is thin…
THIN_UNITS = 50  # …unless it is this long
THIN_FLOOR = 0.35  # what is left of the term weight of a page with no content

EXACT_SHARE = 0.4  # of nearness, for the whole query as typed
NEAR_UNITS = 6  # a gap of this many units halves the rest
IDIOM = 1.0  # a lone English word with its stop words, against a term of like rarity

# Partial matches also weigh the pieces of terms, each against a term of like rarity.
CHARACTER = 3
PAIR = 0.3
LATIN_UNIT = 4

# Link weight, from 0 to 1: these four shares add up to 1.
PAGE_RANK_SHARE = 0.45
DISTANCE_SHARE = 0.1
ORIGINALITY_SHARE = 0.05
ANCHOR_SHARE = 0.4

ANCHOR_WEIGHTS = (0.4, 1.0, 2.5, 0.1)  # a weak, plain and strong anchor, and the words around one

# User weight, from 0 to 1.
CLICK_HALF_LIFE_DAYS = 30
POSITION_BIAS = 0.5  # a click at position p counts p to this power…
MAX_VOTE = 3  # …up to this
HALF_VOTES = 4  # votes that give half the user weight
