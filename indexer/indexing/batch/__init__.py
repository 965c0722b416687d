"""The pages that wait to be indexed."""
