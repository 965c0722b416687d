"""Spreadsheets as Excel shows them. Hidden sheets, rows and columns are left out."""
