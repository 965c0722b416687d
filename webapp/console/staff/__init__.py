"""Signing in, what each role may do, and the pages on accounts and their changes."""
