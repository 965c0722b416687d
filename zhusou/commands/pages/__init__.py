"""Commands that bring pages in, or take them out."""
