import pytest

from indexer.extract.model.document import RawPage
from indexer.extract.parse import parse


@pytest.fixture
def page():
    """Read HTML as a UTF-8 page."""

    def page(html, url="http://example.cn/news/a.html", **headers):
        return parse(RawPage(url, html.encode(), "text/html; charset=utf-8", **headers))

    return page
