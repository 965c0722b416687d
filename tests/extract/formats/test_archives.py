import random
import struct
import zlib

import pytest

from indexer.base.reasons import Reason
from indexer.extract.formats import archive
from tests.extract.formats.samples import (
    ofd_files,
    picture,
    read,
    saved,
    text_object,
    texts,
    unzipped,
    zipped,
)


def rar(name, content):
    """An archive of RAR's fourth format, with one file that is stored as it is."""

    def header(fields):
        return struct.pack("<H", zlib.crc32(fields) & 0xFFFF) + fields

    size = len(content)
    file = struct.pack("<BHHIIBI", 0x74, 0x8000, 32 + len(name), size, size, 2, zlib.crc32(content))
    file += struct.pack("<IBBHI", 0x50210000, 20, 0x30, len(name), 0x20) + name
    return b"Rar!\x1a\x07\0" + header(struct.pack("<BHH6x", 0x73, 0, 13)) + header(file) + content


def test_the_names_and_documents_in_a_zip_are_read():
    inner = zipped({"说明.txt": "一式两份"})
    files = {"#" * 11 + ".docx": saved("sample.docx"), "a/内.zip": inner, "安装.exe": b"MZ"}
    files |= {"锁.pdf": saved("encrypted.pdf"), "章.pdf": picture("PDF"), "__MACOSX/._a.txt": b""}
    parsed = read(zipped(files).replace(b"#" * 11, "申请表/模板".encode("gbk")), anchor="申报材料")
    assert (parsed.file_type, parsed.problem, parsed.title) == ("zip", None, "申报材料")
    assert texts(parsed)[0] == "申请表/模板.docx"
    assert "古籍阅览室照常开放" in "".join(texts(parsed))
    assert texts(parsed)[-6:] == [
        "a/内.zip",
        "说明.txt",
        "一式两份",
        "安装.exe",
        "锁.pdf",
        "章.pdf",
    ]
    assert len(parsed.pictures) == 1


def test_7z_and_rar_are_read():
    assert texts(read(saved("sample.7z"))) == ["食堂通知.txt", "食堂暑假照常营业"]
    parsed = read(rar("通知.txt".encode("gbk"), "照常营业".encode()))
    assert (parsed.file_type, texts(parsed)) == ("rar", ["通知.txt", "照常营业"])


@pytest.mark.parametrize(
    ("limit", "value", "found"),
    [
        ("MAX_NAMES", 2, ["a.txt", "one", "b.zip"]),
        ("MAX_DOCUMENTS", 2, ["a.txt", "one", "b.zip", "c.txt"]),
        ("MAX_MEMBER_BYTES", 900, ["a.txt", "one", "b.zip", "c.txt"]),
        ("MAX_UNPACKED_BYTES", 1001, ["a.txt", "one", "b.zip", "c.txt"]),
        ("MAX_DEPTH", 1, ["a.txt", "one", "b.zip"]),
    ],
)
def test_an_archive_past_a_limit_keeps_its_start(monkeypatch, limit, value, found):
    monkeypatch.setattr(archive, limit, value)
    parsed = read(zipped({"a.txt": "one", "b.zip": zipped({"c.txt": "x" * 1000})}))
    assert (parsed.problem, texts(parsed)) == (Reason.TEXT_CUT, found)


def damaged(chance, content):
    content = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(content))
        content[at : at + chance.choice([1, 1, 1, 4])] = chance.choice(
            [chance.randbytes(1), b"-", b"9e999", b"g ", b" ", b"0", b"\xff"]
        )
    return bytes(content)


def damaged_files(chance):
    words = text_object("通知", 1, 2, 'CTM="1 0 0 1 0 0"', 'DeltaX="g 2 5 3"') * 2
    packages = [
        ofd_files(words + '<ofd:ImageObject ResourceID="7"/>'),
        {"a.txt": "文", "b.zip": zipped({"c.txt": "字"})},
    ]
    packages += [unzipped(saved(name)) for name in ("dates.xlsx", "rules.docx")]
    for files in packages:
        name = chance.choice(list(files))
        yield zipped(files | {name: damaged(chance, files[name])})
        yield damaged(chance, zipped(files))
    for name in ("sample.7z", "rules.doc", "rules.xml", "comment.xls"):
        yield damaged(chance, saved(name))
    yield damaged(chance, rar(b"a.txt", b"text"))


def test_a_damaged_file_is_never_taken_for_a_fault_of_ours():
    chance = random.Random(1)
    for _ in range(30):
        assert Reason.FAULT not in {read(file).problem for file in damaged_files(chance)}
