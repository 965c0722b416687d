"""ZIP files of XML parts, as OFD and Office Open XML are, opened under limits."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any, TypeAlias

from lxml import etree

from indexer.base.reasons import Reason
from indexer.extract.formats.errors import Unreadable, blaming_the_file

MAX_UNPACKED_BYTES = 256 << 20  # of all the parts that are read

Xml: TypeAlias = Any
"""An element. It is sought by `{*}name`, as producers differ in their namespaces."""

_SAFELY = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}


class Package:
    """A part is named by its path from the root. Case is ignored, as viewers ignore it."""

    def __init__(self, content: bytes) -> None:
        with blaming_the_file():
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        self._parts = {part_path("", each.filename): each for each in self._zip.infolist()}
        self._room = MAX_UNPACKED_BYTES

    def __contains__(self, path: str) -> bool:
        return path in self._parts

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def read(self, path: str) -> bytes:
        with blaming_the_file(), self._open(path) as part:
            return bytes(part.read(self._parts[path].file_size))

    def xml(self, path: str) -> Xml:
        return parse_xml(self.read(path))

    def elements(self, path: str, *names: str) -> Iterator[Xml]:
        """Yield the elements of a large part, each forgotten once the next is asked for."""
        with blaming_the_file(), self._open(path) as part:
            tags = [f"{{*}}{name}" for name in names]
            for _, element in etree.iterparse(part, tag=tags, **_SAFELY):
                yield element
                element.clear()

    def related(self, path: str) -> dict[str, str]:
        """Return the parts that an Office part refers to, by the id of each relationship."""
        folder, name = posixpath.split(path)
        if (index := posixpath.join(folder, "_rels", f"{name}.rels")) not in self:
            return {}
        targets = {each.get("Id"): part_path(path, each.get("Target")) for each in self.xml(index)}
        return {name: target for name, target in targets.items() if target in self}

    def _open(self, path: str) -> Any:
        part = self._parts[path]
        self._room -= part.file_size
        if self._room < 0:
            raise Unreadable(Reason.READ_MEMORY)
        if part.flag_bits & 1:
            raise Unreadable(Reason.ENCRYPTED)
        return self._zip.open(part)


def member_names(content: bytes) -> set[str]:
    """Return the paths in a ZIP file, or none if it is not one."""
    try:
        return set(Package(content))
    except Unreadable:
        return set()


def part_path(referrer: str, reference: str | None) -> str:
    """Resolve a reference from one part to another."""
    reference = (reference or "").strip().replace("\\", "/").lower()
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(referrer), reference)).lstrip(
        "/"
    )


def parse_xml(content: bytes) -> Xml:
    with blaming_the_file():
        # A document that Word saves as one XML file holds its pictures as very long texts.
        return etree.fromstring(content, etree.XMLParser(huge_tree=True, **_SAFELY))


def local_name(element: Xml) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Xml | None, name: str) -> str:
    """Return an attribute's value, whatever its namespace."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")
