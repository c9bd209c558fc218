"""The scorers, which give each word logits. An engine adds up the logits of its scorers."""
