"""Several crawlers sharing a queue and a pace through Redis."""
