"""A document's title, date and language."""
