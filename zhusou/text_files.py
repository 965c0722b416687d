"""Reading the lists that people keep in files."""

from typing import IO

from indexer.base.errors import ZhusouError
from indexer.extract.model.document import RawPage
from indexer.extract.parse import decode


def read_text(file: IO[bytes]) -> str:
    """Return a file's text, read as a text page from a Chinese site would be."""
    text = decode(RawPage("http://example.cn/", file.read(), "text/plain"))
    if "\0" in text or "\ufffd" in text:
        raise ZhusouError(f"{file.name} is not a text file; save it as CSV or text, in UTF-8")
    return text
