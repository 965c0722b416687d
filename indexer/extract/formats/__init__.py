"""One reader for each family of files. A file that it cannot read raises `Unreadable`."""
