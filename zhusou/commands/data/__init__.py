"""Commands that keep or move the database."""
