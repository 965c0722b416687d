"""A made-up university of five sites, with queries. All of it is model-written and model-labelled.

Its pages are in `sites/*.toml` and `staff.tsv`, in the form that `articles` describes. Its queries
were written before any result was seen; every third is in `held_out.tsv`.
"""
