"""The files that a page carries, and how closely they belong to it."""

import re
from enum import IntEnum
from functools import lru_cache

from indexer.base.urls import MAX_URL_CHARS, authority_of
from indexer.extract.model.document import DOCUMENT_EXTENSIONS, Label, LinkKind
from indexer.extract.model.packed import PackedDocument
from indexer.extract.model.text import LITTLE_TEXT

_DOCUMENT = rf"\.(?:{DOCUMENT_EXTENSIONS}|txt|mht|zip|rar|7z)"
_ATTACHMENT_URL = re.compile(
    rf"{_DOCUMENT}(?:$|[?&])|(?:down(?:load)?|attach|upload|file|fujian)[^/?]*(?:\?|/[\w-]+$)",
    re.IGNORECASE,
)
_ATTACHMENT_ANCHOR = re.compile(rf"{_DOCUMENT}\b|^\W*附件", re.IGNORECASE)
_DOCUMENT_URL = re.compile(rf"{_DOCUMENT}(?:$|[?&])|\?", re.IGNORECASE)
# So many notices call their files this that the words pass for boilerplate.
_STOCK_ANCHORS = ("附件", "【附件", "点击下载", "下载附件", "Attachment", "Download")
_FEW_FILES = 3  # a page with no date and more files than this is a list of downloads


class Bond(IntEnum):
    LISTED = 1  # the page only leads to it
    ATTACHED = 2  # it takes the page's date, and the two are one result
    EMBEDDED = 3  # it is all that the page shows


@lru_cache(1 << 12)  # many of a site's pages link to the same few
def is_attachment(url: str, anchor: str) -> bool:
    """Guess from a link alone whether it leads to a file."""
    path = url.partition(authority_of(url))[2]
    return bool(_ATTACHMENT_URL.search(path) or _ATTACHMENT_ANCHOR.search(anchor))


def carried_files(page: PackedDocument, labels: bytes, text: str) -> dict[str, Bond]:
    """Return the URL of each file that a page links to outside its boilerplate."""
    files: set[str] = set()
    embedded: set[str] = set()
    boilerplate, embed = int(Label.BOILERPLATE), int(LinkKind.EMBED)
    for url, anchor, _, _, kind, block in page.links():
        if len(url) > MAX_URL_CHARS:
            continue
        if kind == embed:
            embedded.add(url)
        elif block < 0 or labels[block] != boilerplate:
            if is_attachment(url, anchor):
                files.add(url)
        elif anchor.startswith(_STOCK_ANCHORS) and _DOCUMENT_URL.search(url):
            files.add(url)
    files |= embedded
    is_notice = page.published is not None or len(files) <= _FEW_FILES
    bonds = dict.fromkeys(files, Bond.ATTACHED if is_notice else Bond.LISTED)
    if len(embedded) == 1 and len(text) < LITTLE_TEXT:
        bonds[embedded.pop()] = Bond.EMBEDDED
    return bonds
