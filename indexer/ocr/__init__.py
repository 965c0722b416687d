"""Reads the text of scans and pictures, on this machine, in a queue of its own."""
