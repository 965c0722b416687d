"""One module per command, in folders by task, each with a Click command named `command`.

`zhusou --help` imports them all, so they import anything heavy inside the function.
"""
