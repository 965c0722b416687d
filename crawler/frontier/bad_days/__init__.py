"""Telling pages that are gone from a site that is in trouble. `review` explains how."""
