"""Completions, corrections and related searches."""
