import pytest

from indexer.extract.model.document import Body
from indexer.extract.parse import read


@pytest.fixture
def page():
    """Read HTML as a UTF-8 page."""

    def page(html, url="http://example.cn/news/a.html", **headers):
        return read(Body(url, html.encode(), "text/html; charset=utf-8", **headers))

    return page
