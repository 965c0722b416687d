"""Whether this installation can run a site's scripts."""

from importlib.util import find_spec

from indexer.base.messages import Message

NO_RENDER_EXTRA = Message(
    "rendering needs the render extra: in Zhusou's folder, run `scripts/install render`"
    " or `pip install '.[render]'`"
)


def can_render() -> bool:
    return find_spec("scrapy_playwright") is not None
