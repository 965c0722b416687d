"""Sites whose every page holds one of two words, and can be rewritten to hold the other."""

import json

from tests.crawler.sites import Site, page, prose

VERSIONS = "苹果", "香蕉"
# Bytes that cost little to read, so that a hundred pages make several batches.
_PADDING = f"<!-- {'x' * 90_000} -->"


class VersionedSite(Site):
    """`word` is on all its pages, and on no other site's."""

    def __init__(self, word, size):
        super().__init__()
        self.word, self.size = word, size
        self.version = VERSIONS[1]
        self.rewrite()

    def rewrite(self):
        self.version = VERSIONS[self.version == VERSIONS[0]]
        self.routes = {_path(number): self._page(number) for number in range(self.size)}

    def save(self, file, step=1):
        """Write every `step`th page as JSON Lines, and return the file."""
        rows = [{"url": self.url + path, "html": html} for path, html in self.routes.items()]
        file.write_text("\n".join(map(json.dumps, rows[::step])))
        return file

    def _page(self, number):
        children = map(_path, range(8 * number + 1, min(8 * number + 9, self.size)))
        text = f"{self.word}，{self.version}，{prose((self.word, number, self.version), 300)}"
        return page(f"{self.version} {number}", "/", *children, text=text, head=_PADDING)


def _path(number):
    return f"/{number or ''}"
