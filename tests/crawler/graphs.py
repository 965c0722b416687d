"""Sites made from link graphs, and the textbook answers for them."""

import random

import numpy as np

from tests.crawler.sites import Site, page

Links = dict[int, list[int]]


def tangle(size: int, seed: int) -> Links:
    """A site whose links favour pages that many link to already, as real ones do."""
    rng = random.Random(seed)
    links: Links = {number: [] for number in range(size)}
    for number in range(1, size):
        links[rng.randrange(number)].append(number)
    popular = list(range(size))
    for number in rng.sample(range(size), size):
        chosen = rng.choices(popular, k=4)
        popular += chosen * 3
        links[number] += chosen
        rng.shuffle(links[number])
    return links


def routes_of(links: Links, name: str) -> dict[str, str]:
    def path(number: int) -> str:
        return f"/{number or ''}"

    return {path(number): page(f"{name}页{number}", *map(path, to)) for number, to in links.items()}


def visited(site: Site) -> list[int]:
    return [int(path[1:] or 0) for path in site.pages]


def breadth_first(links: Links) -> list[int]:
    order = [0]
    for number in order:
        order += [to for to in dict.fromkeys(links[number]) if to not in order]
    return order


def depth_first(links: Links, number: int = 0, order: list[int] | None = None) -> list[int]:
    order = [] if order is None else order
    order.append(number)
    for to in links[number]:
        if to not in order:
            depth_first(links, to, order)
    return order


def top_pages(links: Links, count: int) -> set[int]:
    moves = np.zeros((len(links), len(links)))
    for number, targets in links.items():
        moves[list(set(targets)), number] = 1 / len(set(targets))
    rank = np.ones(len(links))
    for _ in range(50):
        rank = 0.15 + 0.85 * moves @ rank
    return set(np.argsort(-rank)[:count].tolist())
