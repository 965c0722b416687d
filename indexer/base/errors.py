"""Failures that a user reads."""


class ZhusouError(Exception):
    """A failure whose message is one plain line on the cause."""
