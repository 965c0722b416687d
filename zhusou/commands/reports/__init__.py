"""Commands that tell what is stored, and why."""
