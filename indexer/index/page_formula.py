"""The constants of a term's weight on a whole page. docs/ranking.md explains each."""

K1 = 3.0
HEADS_SHARE = 0.165  # for the title and headings alone
IN_WORD = 0.7  # an occurrence inside a longer word, against one that is a word
ACROSS_WORDS = 0.15
ASIDE = 0.3  # an occurrence in a line that is only a link, or in the site's name
EARLY_BONUS = 0.3  # added at the very start of a page
EARLY_UNITS = 50  # over which that halves

# Lengths count by a power, which orders pages alike whatever the mean length of a site's pages.
LENGTH_POWER = 0.15
USUAL_UNITS = 300
SHORT_UNITS = 10  # added to each page's length
TITLE_POWER = 0.7
USUAL_TITLE_UNITS = 12

ANCHOR_WEIGHTS = (0.4, 1.0, 2.5, 0.1)  # a weak, plain and strong anchor, and the words around one
