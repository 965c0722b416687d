"""Matching, ranking and the help around them."""
