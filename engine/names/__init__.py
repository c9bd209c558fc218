"""Pseudonymisation: finding real names, replacing them, and checking that no export leaks one."""
