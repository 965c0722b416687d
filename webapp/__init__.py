"""The search page, the JSON API and the operator's console."""
