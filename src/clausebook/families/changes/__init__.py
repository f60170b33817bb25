"""Reads what an amendment changes, without its base. `rules` is the offline reader, and `model` takes a model's."""
