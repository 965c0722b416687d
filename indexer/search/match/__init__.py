"""Which pages hold a query's terms."""
