"""What follows from one generation of the index, whatever the rules are."""

from functools import cached_property

from sqlalchemy import Connection

from indexer.index.reader import IndexReader
from indexer.search.reader.attachments import Attachments, StoredAttachments
from indexer.search.reader.clusters import Clusters
from indexer.search.reader.columns import StoredColumns
from indexer.search.reader.doc_values import DocValues


class Generation:
    def __init__(self, reading: Connection, earlier: "Generation | None") -> None:
        """Read what has changed since `earlier`."""
        self.index: IndexReader = IndexReader(reading, earlier.index if earlier else None)
        number, last_id = self.index.generation, self.index.page_ids.max(initial=0)
        values = earlier.doc_values if earlier else DocValues()
        self.doc_values: DocValues = values.advanced(reading, number, last_id)
        self.clusters = Clusters(self.index, self.doc_values.originals(self.index.page_ids))
        columns = earlier.columns if earlier else StoredColumns()
        self.columns: StoredColumns = columns.advanced(reading, number, last_id)
        files = earlier._files if earlier else StoredAttachments()
        self._files: StoredAttachments = files.advanced(reading, number)

    @cached_property
    def attachments(self) -> Attachments:
        return Attachments(self.index, self._files)
