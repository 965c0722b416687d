"""Visitors who search all the time, and judge every answer."""

import itertools
import json
import random
import threading
from collections import Counter
from http.client import HTTPException
from urllib.parse import urlencode

from tests.faults.pages import VERSIONS
from tests.webapp.support import wait_for

_VISITORS = 2
_PAUSE_SECONDS = 0.06
_STREAK = 8

RIGHT, UNAVAILABLE, CUT_OFF = "right", "unavailable", "cut off"


class Load:
    """Within `with`, answers must be right, or have one of the `allowed` outcomes.

    `totals` gives, for each site's word, the numbers of pages that it may have.
    """

    def __init__(self, server, totals, allowed):
        self.outcomes = []
        self._server, self._totals, self._allowed = server, totals, {RIGHT, *allowed}
        self._is_over = threading.Event()
        self._threads = [threading.Thread(target=self._visit, args=[n]) for n in range(_VISITORS)]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, failure, *_):
        try:
            if not failure and set(self.outcomes) <= self._allowed:
                self.wait_until_right()
        finally:
            self._is_over.set()
            for thread in self._threads:
                thread.join()
            counts = Counter(self.outcomes)
            assert counts.keys() <= self._allowed, counts

    def wait_until_right(self):
        """Wait for a streak of right answers from now on."""
        start = len(self.outcomes)
        wait_for(lambda: self.outcomes[start:][-_STREAK:] == [RIGHT] * _STREAK)

    def _visit(self, seed):
        chance = random.Random(seed)
        for word in itertools.cycle(self._totals):
            if self._is_over.wait(_PAUSE_SECONDS):
                return
            try:
                self.outcomes.append(self._ask(word, chance))
            except (ConnectionError, HTTPException):
                self.outcomes.append(CUT_OFF)
            except Exception as error:
                self.outcomes.append(repr(error))

    def _ask(self, word, chance):
        one, other = chance.sample(VERSIONS, 2)
        whole = self._totals[word]
        query, totals = chance.choice(
            [
                (f"{word} {one} OR {other}", whole),
                (f"{word} {one} {other}", [0]),
                (f"{word} -{one} -{other}", [0]),
                (f"{word} {one}", range(max(whole) + 1)),
            ]
        )
        # Pages and sizes vary, so that most answers are not in a cache.
        asked = {"q": query, "page": chance.randint(1, 8), "size": chance.randint(1, 20)}
        status, body = self._server.get(f"/api/search?{urlencode(asked)}")
        answer = json.loads(body)
        if status == 503 and "database is unavailable" in answer["error"]:
            return UNAVAILABLE
        assert status == 200, (status, answer)
        assert answer["total"] in totals, (query, answer["total"])
        for result in answer["results"]:
            version = result["title"].split()[0]
            assert version in query, (query, result)
            assert f"<mark>{version}</mark>" in result["snippet"], (query, result)
        return RIGHT
