"""Applies an amendment's changes to its base's terms. Start at `amend`."""
