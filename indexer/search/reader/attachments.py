"""The notice that each file belongs to, kept in step with the database."""

from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from indexer.base.arrays import Array
from indexer.extract.metadata.attachments import Bond
from indexer.index.reader import NO_SLOT, IndexReader
from indexer.store.copy import read_columns


class StoredAttachments(NamedTuple):
    """The table `attachments`, as a column of each field."""

    generation: int = 0
    file_ids: Array = np.zeros(0, np.int32)
    notice_ids: Array = np.zeros(0, np.int32)
    bonds: Array = np.zeros(0, np.int16)

    def advanced(self, conn: Connection, generation: int) -> "StoredAttachments":
        """Return these with the rows that were published since."""
        query = "SELECT url_id, notice_id, bond FROM attachments WHERE generation > %(since)s"
        files, notices, bonds = read_columns(conn, query, "i4 i4 i2", since=self.generation)
        stays = ~np.isin(self.file_ids, files)
        return StoredAttachments(
            generation,
            np.concatenate([self.file_ids[stays], files]),
            np.concatenate([self.notice_ids[stays], notices]),
            np.concatenate([self.bonds[stays], bonds]),
        )


class Attachments:
    def __init__(self, index: IndexReader, stored: StoredAttachments) -> None:
        files, notices = map(index.slots_of_pages, (stored.file_ids, stored.notice_ids))
        is_live = (files != NO_SLOT) & (notices != NO_SLOT)
        files, notices, bonds = files[is_live], notices[is_live], stored.bonds[is_live]
        self.exist = bool(len(files))
        self.notices = np.full(index.size, NO_SLOT, np.int32)
        """By slot, the slot of the page that carries it."""
        self.bonds = np.zeros(index.size, np.uint8)
        """By slot, its `Bond` with that page; 0 for none."""
        self.notices[files], self.bonds[files] = notices, bonds
        self.has_files = np.zeros(index.size, bool)
        """By slot, whether it is a notice with files attached."""
        is_attached = bonds >= Bond.ATTACHED
        self.has_files[notices[is_attached]] = True
        order = np.lexsort((files[is_attached], notices[is_attached]))
        self._files, self._their_notices = files[is_attached][order], notices[is_attached][order]

    def files_of(self, notice: int) -> Array:
        """Return the ascending slots of the files that are attached to a notice."""
        bounds = np.array([notice, notice + 1], self._their_notices.dtype)
        first, end = self._their_notices.searchsorted(bounds)
        files: Array = self._files[first:end]
        return files
