"""What an answer means for its URL, and where it leads."""
