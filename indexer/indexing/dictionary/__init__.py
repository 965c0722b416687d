"""Word lists that are learnt from the index."""
