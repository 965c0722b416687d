"""Parsing HTML into blocks and links."""
