"""A small site to try Zhusou on: a fictional college, written for this purpose."""
