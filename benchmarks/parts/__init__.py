"""One module for each kind of work. Its `run` prints Markdown tables."""
