"""The crawler's dealings with PostgreSQL, all on one thread and one connection."""
