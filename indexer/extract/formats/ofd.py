"""Reads OFD (GB/T 33190), the fixed-layout format of official papers."""

import math
import re
from collections.abc import Iterator
from functools import cached_property

from indexer.base.reasons import Reason
from indexer.extract.formats.errors import Unreadable
from indexer.extract.formats.package import Package, Xml, part_path
from indexer.extract.model.document import ParsedDocument
from indexer.extract.model.layout import Run, lines_of
from indexer.extract.model.pages import CAPTION_CHARS, add_pages
from indexer.extract.model.pictures import MAX_PICTURES, NO_PAGE, Picture, large_picture
from indexer.extract.model.text import MAX_TEXT_CHARS, one_line

_ROOT = "ofd.xml"
_ESCAPE = re.compile(r"\\([0-9A-Fa-f]{4})")
_USUAL_SIZE = 5.0  # in millimetres, like every length


def read_ofd(content: bytes) -> ParsedDocument:
    package = Package(content)
    root = package.xml(_ROOT)
    parsed = ParsedDocument(one_line(root.findtext("{*}DocBody/{*}DocInfo/{*}Title") or ""))
    texts: list[str] = []
    size = 0
    for reference in root.iterfind("{*}DocBody/{*}DocRoot"):
        document = _Document(package, part_path(_ROOT, reference.text))
        for path in document.pages:
            page = package.xml(path)
            texts.append("\n".join([*document.template_lines(page), *_lines(page)]))
            if len(texts[-1]) < CAPTION_CHARS and len(parsed.pictures) < MAX_PICTURES:
                parsed.pictures += document.pictures(path, page)
            size += len(texts[-1])
            if size > MAX_TEXT_CHARS:
                break
    if not texts:
        raise Unreadable
    add_pages(parsed, [(NO_PAGE, text) for text in texts])  # no browser opens it at a page
    parsed.problem = None if parsed.blocks else Reason.SCANNED
    return parsed


class _Document:
    def __init__(self, package: Package, path: str) -> None:
        self._package, self._path = package, path
        self._root = root = package.xml(path)
        pages = [part_path(path, each.get("BaseLoc")) for each in root.iterfind("{*}Pages/{*}Page")]
        self.pages = [page for page in pages if page in package]
        self._templates = {
            each.get("ID"): _lines(package.xml(template))
            for each in root.iter("{*}TemplatePage")
            if (template := part_path(path, each.get("BaseLoc"))) in package
        }

    def template_lines(self, page: Xml) -> list[str]:
        """Return what is printed under a page, such as a letterhead or the labels of a form."""
        used = dict.fromkeys(each.get("TemplateID") for each in page.iterfind("{*}Template"))
        return [line for name in used for line in self._templates.get(name, ())]

    def pictures(self, path: str, page: Xml) -> Iterator[Picture]:
        files = self._shared_files | self._files(path, page.iterfind("{*}PageRes"))
        for name in dict.fromkeys(each.get("ResourceID") for each in page.iter("{*}ImageObject")):
            if files.get(name, "") in self._package:
                yield from large_picture(self._package.read(files[name]))

    @cached_property
    def _shared_files(self) -> dict[str, str]:
        return self._files(self._path, self._root.iter("{*}PublicRes", "{*}DocumentRes"))

    def _files(self, referrer: str, references: Iterator[Xml]) -> dict[str, str]:
        """Return the path of each picture that these lists of resources name, by its id."""
        files = {}
        for path in (part_path(referrer, each.text) for each in references):
            if path in self._package:
                resources = self._package.xml(path)
                inside = part_path(path, resources.get("BaseLoc")) + "/"
                for media in resources.iter("{*}MultiMedia"):
                    files[media.get("ID")] = part_path(inside, media.findtext("{*}MediaFile"))
        return files


def _lines(page: Xml) -> list[str]:
    runs = [run for element in page.iter("{*}TextObject") for run in _runs(element)]
    return lines_of(runs, in_drawing_order=True)


def _runs(element: Xml) -> Iterator[Run]:
    if element.get("Visible") == "false":
        return
    left, top = _numbers(element.get("Boundary"), 0, 0)
    a, b, c, d, e, f = _numbers(element.get("CTM"), 1, 0, 0, 1, 0, 0)
    (size,) = _numbers(element.get("Size"), _USUAL_SIZE)
    x = y = 0.0
    for code in element.iterfind("{*}TextCode"):
        (x,), (y,) = _numbers(code.get("X"), x), _numbers(code.get("Y"), y)
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), (code.text or "").strip("\r\n\t"))
        if text:
            start = left + a * x + c * y + e
            end = start + a * _width(text, code.get("DeltaX"), size)
            shown_size = abs(size) * math.hypot(c, d) or _USUAL_SIZE
            yield Run(top + b * x + d * y + f, start, end, shown_size, text)


def _width(text: str, deltas: str | None, size: float) -> float:
    """`deltas` has the step to each next character; "g 3 1.5" is three steps of 1.5."""
    widths = [size / 2 if character.isascii() else size for character in text]
    steps: list[float] = []
    words = iter((deltas or "").split())
    for word in words:
        count, step = _numbers(
            f"{next(words, '')} {next(words, '')}" if word == "g" else f"1 {word}", 0, 0
        )
        steps += [step] * int(min(count, len(text) - 1 - len(steps)))
    return sum(steps) + sum(widths[len(steps) :])


def _numbers(text: str | None, *defaults: float) -> tuple[float, ...]:
    """Return as many numbers as there are defaults, or else the defaults."""
    try:
        numbers = tuple(map(float, (text or "").split()[: len(defaults)]))
    except ValueError:
        return defaults
    is_whole = len(numbers) == len(defaults) and all(map(math.isfinite, numbers))
    return numbers if is_whole else defaults
