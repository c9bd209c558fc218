"""Readers for spreadsheets and other tables that have a row for each turn."""
