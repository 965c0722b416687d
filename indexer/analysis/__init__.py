"""Text to terms. No database."""
