"""Which of a web page's pictures are worth reading."""

from base64 import b64encode

import pytest

from indexer.base.reasons import Reason
from indexer.extract.model.packed import PackedDocument
from tests.extract.formats.samples import picture

LIST = "".join(f"<li><a href={n}.html>第{n}期教学简报</a>" for n in range(8))


@pytest.mark.parametrize(
    ("markup", "names"),
    [
        ("<img src=a.png><a href=b.jpg><img src=thumb.jpg orisrc=b.jpg></a>", ["a.png", "b.jpg"]),
        ("<img src=logo.png><img src=a.png width=80><a href=/><img src=b.png></a>", []),
        ("<footer><img src=a.png></footer><div class=share><img src=b.png></div>", []),
        (f"<img src=a.png><ul>{LIST}</ul>", []),
    ],
)
def test_only_what_may_be_the_text_of_a_notice_is_fetched(page, markup, names):
    urls = PackedDocument.of(page(f"<h1>校历</h1>{markup}")).picture_urls
    assert [url.rpartition("/")[2] for url in urls] == names


@pytest.mark.parametrize(("size", "count"), [((600, 400), 1), ((1900, 150), 0)])
def test_a_large_picture_in_the_markup_is_taken_as_it_is(page, size, count):
    source = f"data:image/png;base64,{b64encode(picture(size=size)).decode()}"
    assert len(page(f'<h1>校历</h1><img src="{source}">').pictures) == count


def test_a_shell_with_a_spinner_is_still_a_shell(page):
    assert page("<img src=loading.gif><script>go()</script>").problem == Reason.SCRIPT_SHELL
