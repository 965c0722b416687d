"""From stored pages to published segments, link weights and copies."""
