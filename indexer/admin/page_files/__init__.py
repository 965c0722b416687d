"""Pages in files: JSON Lines, WARC and WACZ, plain or compressed."""
