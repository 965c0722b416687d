"""The public pages and the API, as blueprints."""
