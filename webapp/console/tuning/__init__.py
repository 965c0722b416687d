"""The pages that shape what visitors see: ranking, cards, columns, words and the look."""
