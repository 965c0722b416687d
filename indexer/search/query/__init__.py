"""From what was typed to clauses."""
