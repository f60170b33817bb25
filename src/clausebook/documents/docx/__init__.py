"""Reads Word files as Word shows them with all changes accepted."""
