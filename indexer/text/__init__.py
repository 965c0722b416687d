"""Text into terms, the same way for pages and queries. Touches no database."""
