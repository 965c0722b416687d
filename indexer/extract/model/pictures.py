"""Pictures that may hold text. A parser finds them, and OCR reads them later."""

import io
import re
import warnings
from collections.abc import Callable
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

PICTURE_TYPE = "picture"
"""The file type of a body that is nothing but a picture."""

NO_PAGE = 0
MAX_PICTURES = 300  # of one file
MAX_PIXELS = 80_000_000

_MIN_SIDE = 200
_MIN_PIXELS = 120_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_START = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0|II\*\0|MM\0\*", re.DOTALL
)


class Picture(NamedTuple):
    digest: bytes  # the same for the same picture, wherever it stands
    page: int  # of a PDF, at which a link can open it
    load: Callable[[], "Image"]


def is_picture(content: bytes) -> bool:
    return bool(_START.match(content))


def large_picture(content: bytes) -> list[Picture]:
    """Return the picture in an image file, unless it is broken, or too small for a notice."""
    try:
        width, height = _open(content).size
    except Exception:  # Pillow has an error of its own for each way of being broken
        return []
    if min(width, height) < _MIN_SIDE or not _MIN_PIXELS <= width * height <= MAX_PIXELS:
        return []
    return [Picture(sha256(content).digest(), NO_PAGE, lambda: _open(content))]


def _open(content: bytes) -> "Image":
    from PIL import Image

    with warnings.catch_warnings(action="ignore"):
        return Image.open(io.BytesIO(content), formats=_FORMATS)
