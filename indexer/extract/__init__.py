"""Turns fetched bytes into labelled text blocks, links and fields. No database is touched."""
