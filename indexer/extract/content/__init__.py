"""Telling a page's content from its boilerplate."""
