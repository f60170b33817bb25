"""Finds a contract's parties, and party B among them."""
