"""The parsed document, open and packed."""
