"""The window's tools for words: find and replace, spelling, the glossary, headings and comments."""
