"""The processes that work for a crawl. This imports little, so that they can start first."""

from indexer.extract.pool import ParserPool
from indexer.indexing.process_client import BackgroundIndexer


class WorkerProcesses:
    def __init__(self) -> None:
        self.parsers = ParserPool()
        self.parsers.start_one()
        self.indexer = BackgroundIndexer()
