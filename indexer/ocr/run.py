"""Works off the queue of pictures."""

from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from indexer.base.errors import ZhusouError
from indexer.extract.model.text import storable
from indexer.ocr.process import OcrProcess
from indexer.store.database import Database
from indexer.store.jobs import Job, request_job
from indexer.store.locks import become_ocr_reader, lock_writers
from indexer.store.pictures import is_ocr_installed, next_picture, store_picture_text
from indexer.store.raw_pages import load_page

_INDEX_EVERY = 10  # pictures of one file, as each time all of it is indexed again


class OcrReport(NamedTuple):
    read: int
    unreadable: list[str]  # the URL of each such picture's file


def read_waiting_pictures(database: Database, progress: Callable[[int], None]) -> OcrReport:
    """Read until none waits, leaving their files in the backlog. One caller works at a time."""
    if not is_ocr_installed():
        raise ZhusouError("OCR is not installed. In Zhusou's folder, run: scripts/install ocr")
    read, unreadable = 0, []
    with closing(database.engine.connect()) as conn, closing(OcrProcess()) as process:
        conn.execution_options(isolation_level="AUTOCOMMIT")
        conn.detach()  # so that closing it releases the lock
        become_ocr_reader(conn)
        while picture := next_picture(conn):
            if (stored := load_page(conn, picture.url_id)) is None:
                continue
            text = process.read(stored.body, picture.digest)
            with database.engine.begin() as writer:
                lock_writers(writer)
                store_picture_text(writer, picture.digest, text and storable(text))
                if picture.position % _INDEX_EVERY == 0:
                    request_job(writer, Job.INDEX)
            if text is None:
                unreadable.append(picture.url)
            else:
                read += 1
            progress(1)
    return OcrReport(read, unreadable)
