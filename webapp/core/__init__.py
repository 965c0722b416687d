"""What a web process keeps, and who is asking."""
