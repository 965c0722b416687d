"""Commands that serve or ask searches."""
