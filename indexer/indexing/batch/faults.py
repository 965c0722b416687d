"""Pages that a fault in our own code keeps from being indexed. They lose nothing by it."""

from sqlalchemy import Connection

from indexer.base.errors import ZhusouError
from indexer.base.messages import Message
from indexer.base.reasons import Reason
from indexer.indexing.batch.pending import PendingPage
from indexer.store.sql import run

MAX_IN_A_ROW = 3
"""After this many, the fault is taken to strike every page, and indexing stops."""

_IS_SEARCHABLE = """(EXISTS (SELECT FROM page_entries WHERE url_id = u.id)
                     OR EXISTS (SELECT FROM copies WHERE url_id = u.id))"""


class Faults:
    """Sets such pages aside, so that they hold up no other, and reports them."""

    def __init__(self) -> None:
        self.in_a_row = 0
        self._found: list[str] = []

    def set_aside(self, conn: Connection, page: PendingPage, cause: str) -> None:
        """Take a page off the backlog. The next crawl or reindex tries it again."""
        self.in_a_row += 1
        self._found.append(f"{page.url} ({cause})")
        run(
            conn,
            f"""WITH taken AS (
                    DELETE FROM backlog WHERE url_id = %(id)s AND ticket = %(ticket)s
                    RETURNING url_id)
                UPDATE urls u SET reason = %(reason)s, detail = %(cause)s,
                    state = CASE WHEN {_IS_SEARCHABLE} THEN state ELSE 'failed' END
                WHERE id IN (SELECT url_id FROM taken)""",
            id=page.url_id,
            ticket=page.ticket,
            reason=Reason.FAULT.value,
            cause=cause,
        )

    def stop_if_general(self) -> None:
        """Raise an error after many in a row. They stay to be reported, as it may go unheard."""
        if self.in_a_row >= MAX_IN_A_ROW:
            self.in_a_row = 0
            raise _error(self._found)

    def report(self) -> None:
        """Raise an error if any page was set aside since the last report."""
        found, self._found = self._found, []
        if found:
            raise _error(found)


def _error(found: list[str]) -> ZhusouError:
    pages = found[0]
    if len(found) > 1:
        pages = Message("%(first)s and %(count)s more", first=pages, count=len(found) - 1)
    return ZhusouError(
        "a fault in Zhusou kept %(pages)s from being indexed; earlier versions stay searchable",
        pages=pages,
    )


def is_broken_file(conn: Connection, page: PendingPage) -> bool:
    """Tell whether a parser's fault is the file's: it is a document that has never been read."""
    query = f"SELECT FROM urls u WHERE id = %(id)s AND reason <> %(broken)s AND {_IS_SEARCHABLE}"
    return page.parsed.file_type != "html" and not run(
        conn, query, id=page.url_id, broken=Reason.BROKEN.value
    )
