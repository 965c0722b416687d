"""Small files of each format. Those in `documents` are from LibreOffice, XlsxWriter or xlwt."""

import io
import zipfile
from pathlib import Path

from PIL import Image

from indexer.extract.model.document import RawPage
from indexer.extract.parse import parse

OFD = 'xmlns:ofd="http://www.ofdspec.org/2016"'


def saved(name):
    return (Path(__file__).parent.parent / "documents" / name).read_bytes()


def read(content, name="download", **headers):
    return parse(RawPage(f"http://a.cn/{name}", content, "application/octet-stream", **headers))


def texts(parsed):
    return [block.text for block in parsed.blocks]


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def picture(kind="PNG", size=(600, 400), shade=255):
    file = io.BytesIO()
    Image.new("L", size, shade).save(file, kind)
    return file.getvalue()


def text_object(text, x, y, extra="", code=""):
    return (
        f'<ofd:TextObject Boundary="{x} {y} 100 6" Size="5" {extra}>'
        f'<ofd:TextCode X="0" Y="4" {code}>{text}</ofd:TextCode></ofd:TextObject>'
    )


def ofd_files(*pages):
    """Each page is the markup of its objects."""

    def page(objects, template=""):
        layer = f"<ofd:Content><ofd:Layer>{objects}</ofd:Layer></ofd:Content>"
        return f"<ofd:Page {OFD}>{template}{layer}</ofd:Page>"

    listed = "".join(f'<ofd:Page BaseLoc="Pages/{n}.xml"/>' for n in range(len(pages)))
    letterhead = '<ofd:Template TemplateID="9"/>'
    return {
        "OFD.xml": f"<ofd:OFD {OFD}><ofd:DocBody><ofd:DocRoot>/Doc_0/Document.xml</ofd:DocRoot>"
        "</ofd:DocBody></ofd:OFD>",
        "Doc_0/Document.xml": f"<ofd:Document {OFD}><ofd:CommonData>"
        '<ofd:DocumentRes>Res.xml</ofd:DocumentRes><ofd:TemplatePage ID="9" BaseLoc="Tpl.xml"/>'
        f"</ofd:CommonData><ofd:Pages>{listed}</ofd:Pages></ofd:Document>",
        "Doc_0/Res.xml": f'<ofd:Res {OFD} BaseLoc="Res"><ofd:MultiMedias><ofd:MultiMedia ID="7">'
        "<ofd:MediaFile>scan.png</ofd:MediaFile></ofd:MultiMedia></ofd:MultiMedias></ofd:Res>",
        "Doc_0/Res/scan.png": picture(),
        "Doc_0/Tpl.xml": page(text_object("青禾市教育局文件", 20, 10)),
        **{
            f"Doc_0/Pages/{n}.xml": page(each, letterhead * (n == 0))
            for n, each in enumerate(pages)
        },
    }


def pdf(text, title="", font="/Subtype/Type1/BaseFont/Helvetica"):
    """One page that shows a string of PDF's own syntax. PDFium finds the objects by itself."""
    stream = f"BT /F 12 Tf 20 700 Td {text} Tj ET"
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R"
        f"/Resources<</Font<</F<</Type/Font{font}>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(stream)}>>stream\n{stream}\nendstream endobj\n"
        f"5 0 obj<</Title<FEFF{title.encode('utf-16-be').hex()}>>>endobj\n"
        "trailer<</Root 1 0 R/Info 5 0 R>>"
    ).encode()
