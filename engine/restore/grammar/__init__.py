"""The feature `grammar`: small repairs to English, which a tagger on RoBERTa predicts."""
