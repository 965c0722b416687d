"""Failures that a user reads."""

from indexer.base.messages import Message


class ZhusouError(Exception):
    """A failure whose message is one plain line on the cause. It is made as a `Message` is."""

    def __init__(self, template: str, /, **values: object) -> None:
        super().__init__(template if isinstance(template, Message) else Message(template, **values))
