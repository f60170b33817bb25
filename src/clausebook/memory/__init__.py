"""Recall by meaning and by words."""
