"""What a response means for its URL."""
