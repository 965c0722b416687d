"""Small tools that need no other part of the project, and no database."""
