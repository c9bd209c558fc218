"""Readers for subtitle and caption formats."""
