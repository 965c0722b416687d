"""The write path: how a stored page becomes searchable, and stops being so."""
