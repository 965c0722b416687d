"""Templates, languages and error pages."""
