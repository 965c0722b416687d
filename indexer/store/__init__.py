"""Where everything is kept: the schema, connections, the embedded server and settings."""
