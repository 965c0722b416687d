"""One reader for each family of files. Each is imported on first use, as its library is large."""
