"""The processes that work for a crawl. This imports little, so that they can start first."""

from indexer.extract.workers import Readers
from indexer.index.background import BackgroundIndexer


class Helpers:
    def __init__(self) -> None:
        self.readers = Readers()
        self.readers.start_one()
        self.indexer = BackgroundIndexer()
