"""Finding each site's template, and the one page on which its text matches."""
