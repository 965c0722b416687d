"""The index's format: segments, postings, their reader and their merger."""
