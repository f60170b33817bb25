"""Finds clauses by type: a trained model for English, and rules for Chinese."""
