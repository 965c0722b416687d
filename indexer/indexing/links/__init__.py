"""PageRank and anchor texts."""
