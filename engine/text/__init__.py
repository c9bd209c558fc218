"""Text utilities: words, punctuation, annotations and languages. They need neither Qt nor torch."""
