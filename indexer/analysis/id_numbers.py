"""Counts valid resident identity card numbers (GB 11643)."""

from indexer.analysis.masking import count_personal_details


def count_id_numbers(text: str) -> int:
    return count_personal_details(text).id_numbers
