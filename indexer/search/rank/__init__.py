"""In what order, and why."""
