"""Progress and the closing summary."""
