"""The processes that work for a crawl. This imports little, so that they can start first."""

import os

from indexer.extract.pool import ParserPool
from indexer.indexing.process_client import NICENESS, BackgroundIndexer


class WorkerProcesses:
    def __init__(self) -> None:
        os.nice(NICENESS)  # which they inherit
        self.readers = ParserPool()
        self.readers.start_one()
        self.indexer = BackgroundIndexer()
