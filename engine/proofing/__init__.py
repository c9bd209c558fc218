"""Finds misspelt words, and phrases that sound like glossary terms. Nothing here changes the text."""
