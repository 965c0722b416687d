"""Reading the lists that people keep in files."""

from typing import IO

from indexer.base.errors import ZhusouError
from indexer.extract.metadata.titles import decode_name


def read_text(file: IO[bytes]) -> str:
    text = decode_name(file.read())
    if "\0" in text or "\ufffd" in text:
        raise ZhusouError(f"{file.name} is not a text file; save it as CSV or text, in UTF-8")
    return text
