"""A segment's local copy: a mapped file, laid out for searching, that all workers share."""
