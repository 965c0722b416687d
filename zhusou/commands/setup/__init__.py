"""Commands for settings, word lists and who may change them."""
