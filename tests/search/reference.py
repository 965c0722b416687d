"""A slow, obvious searcher, written from docs/ranking.md. It shares only constants with the engine.

For scores, a page is a title and paragraphs of words parted by commas, each paragraph a passage.
"""

import math
import re
from itertools import pairwise

from indexer.index import page_formula as page
from indexer.search import formula

STOP_WORDS = {"的", "和"}
BLOCK_GAP = 4
TITLE_FORMAT = 3


def holds(text, term):
    return term in (re.findall(r"[a-z0-9]+", text) if term.isascii() else text)


def matches(texts, words, phrase, excluded):
    wanted = [word for word in words if word not in STOP_WORDS] + [phrase] * bool(phrase) or words
    return {
        name
        for name, text in texts.items()
        if all(holds(text, term) for term in wanted) and not (excluded and holds(text, excluded))
    }


def width(word):
    return 1 if word.isascii() else len(word)


def blocks(one):
    return [text.split("，") for text in (one["title"], *one["text"].split("\n\n"))]


def units(block):
    return sum(map(width, block))


def occurrences(block, term):
    """Yield the position and the fit of each."""
    start = 0
    for word in block:
        if word == term:
            yield start, 1
        elif not word.isascii() and term in word:
            yield start + word.index(term), page.IN_WORD
        start += width(word)


def saturated(frequency, k1):
    return frequency / (frequency + k1)


def rarity(pages, term):
    counts = [sum(len([*occurrences(b, term)]) for b in blocks(one)) for one in pages.values()]
    by_page = math.log((len(pages) + 1) / (sum(map(bool, counts)) + 0.5))
    passages = sum(len(blocks(one)) - 1 for one in pages.values())
    by_passage = math.log(1 + (passages + 1) / (sum(counts) + 0.5))
    return by_page + formula.PASSAGE_RARITY * (by_passage - by_page) if any(counts) else 0


def page_weight(title, body, word):
    title_norm = (page.USUAL_TITLE_UNITS / units(title)) ** page.TITLE_POWER
    heads = sum(TITLE_FORMAT * fit * title_norm for _, fit in occurrences(title, word))
    norm = (page.USUAL_UNITS / (sum(map(units, body)) + page.SHORT_UNITS)) ** page.LENGTH_POWER
    start, frequency = units(title) + BLOCK_GAP, heads
    for block in body:
        for at, fit in occurrences(block, word):
            early = page.EARLY_UNITS / (page.EARLY_UNITS + start + at)
            frequency += fit * norm * (1 + page.EARLY_BONUS * early)
        start += units(block) + BLOCK_GAP
    weight = (1 - page.HEADS_SHARE) * saturated(frequency, page.K1)
    return weight + page.HEADS_SHARE * saturated(heads, page.K1)


def nearness(block, words, rarities):
    """Each word is measured against the last sight of its neighbours in the query."""
    total = 0
    for left, right in pairwise(words):
        seen = sorted((at, word) for word in (left, right) for at, _ in occurrences(block, word))
        last, best = {}, 0
        for at, word in seen:
            last[word] = at
            if len(last) == 2:
                gap = abs(last[right] - last[left] - width(left))
                best = max(best, formula.NEAR_UNITS / (formula.NEAR_UNITS + gap))
        total += best * min(rarities[left], rarities[right])
    return total / sum(min(rarities[left], rarities[right]) for left, right in pairwise(words))


def term_weight(pages, name, words):
    title, *body = blocks(pages[name])
    rarities = {word: rarity(pages, word) for word in words}
    shares = {word: value / sum(rarities.values()) for word, value in rarities.items()}
    pieces = {c for word in words if len(words) > 1 and not word.isascii() for c in word}
    pieces = {piece: formula.CHARACTER * rarity(pages, piece) for piece in pieces}
    all_passages = [block for one in pages.values() for block in blocks(one)[1:]]
    mean = sum(map(units, all_passages)) / len(all_passages)

    def frequency(block, term):
        return sum(1 if term in pieces else fit for _, fit in occurrences(block, term))

    def passage_score(block):
        score = 0
        for term, weight in (rarities | pieces).items():
            count = TITLE_FORMAT * frequency(title, term)
            if block is not title:
                norm = 1 - formula.PASSAGE_B + formula.PASSAGE_B * units(block) / mean
                count = formula.TITLE_CONTEXT * count + frequency(block, term) / norm
            score += weight * saturated(count, formula.PASSAGE_K1)
        score /= sum((rarities | pieces).values())
        near = formula.PASSAGE_NEARNESS * (len(words) > 1)
        return (1 - near) * score + (near and near * nearness(block, words, shares))

    hit = [b for b in (title, *body) if any(frequency(b, term) for term in rarities | pieces)]
    factors = [formula.NEXT_PASSAGE**n for n in range(4)]
    best = sorted(map(passage_score, hit), reverse=True)
    passages = sum(f * score for f, score in zip(factors, best, strict=False)) / sum(factors)

    thin = formula.THIN_SHARE * sum(map(units, all_passages)) / len(pages)
    filled = (sum(map(units, body)) + units(title)) / min(max(thin, 1), formula.THIN_UNITS)
    fullness = formula.THIN_FLOOR + (1 - formula.THIN_FLOOR) * min(filled, 1)
    whole = sum(shares[word] * page_weight(title, body, word) for word in words)
    share = formula.ENGLISH_PASSAGE_SHARE if "".join(words).isascii() else formula.PASSAGE_SHARE
    in_title = sum(shares[word] for word in words if frequency(title, word))
    exactness = min(sum(map(width, words)) / units(title), 1)
    return (
        fullness * formula.TEXT_SHARE * ((1 - share) * whole + share * passages)
        + formula.TITLE_SHARE * (in_title * exactness) ** 2
    )
