"""A searcher's view of one generation of the index."""
